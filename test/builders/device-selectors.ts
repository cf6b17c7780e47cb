// Selectors with what kube-scheduler makes of each on one device. The differential test checks them against it.
import { device, GPU } from './devices.js';

export const SAMPLE_DEVICE = device(
  'gpu-0',
  { model: 'H100 PCIe', numa: 1, mig: false, note: '', driverVersion: '550.54.15', 'other.io/root': 'pci0' },
  { capacity: { memory: { value: '80Gi' } } },
);

const own = `device.attributes['${GPU}']`;
const memory = `device.capacity['${GPU}'].memory`;

export const SELECTOR_CASES: [expression: string, verdict: boolean | 'error'][] = [
  [`${own}.numa == 1 && !${own}.mig && ${own}.note == ""`, true],
  [`${own}.numa == '1'`, false],
  [`${own}.numa > 0.5 && -${own}.numa < 0 && ${own}['numa'] + 2 * 3 == 7`, true],
  [`${own}.mig`, false],
  [`${own}.numa`, 'error'],
  [`${own}.model > 5`, 'error'],
  [`${own}.absent == 1`, 'error'],
  [`${own}.absent == 1 || true`, true],
  [`${own}.absent == 1 && false`, false],
  [`device.attributes['other.io'].root == 'pci0' && !has(${own}.root)`, true],
  [`device.attributes['nobody.io'].size() == 0 && !has(device.attributes['nobody.io'].x)`, true],
  [`device.attributes['nobody.io'].x == 1`, 'error'],
  [`'other.io' in device.attributes && !('nobody.io' in device.attributes)`, true],
  [`'numa' in ${own} && !('absent' in ${own}) && has(${own}.mig) && has(device.driver)`, true],
  [`${own}.?absent.orValue(3) == 3 && ${own}[?'numa'].hasValue()`, true],
  [`cel.bind(gpu, ${own}, gpu.numa == 1 && gpu.model.startsWith('H100'))`, true],
  [`${own}.exists(name, name == 'mig') && ${own}.size() == 5`, true],
  [`[0, 1].map(n, n + 1).filter(n, n == ${own}.numa).size() == 1`, true],
  [`${own}.model in ['A100', 'H100 PCIe'] ? true : false`, true],
  [`${own}.model.lowerAscii().matches('^h1\\\\d+ (?i)PCIE$') && matches(device.driver, r'gpu\\.')`, true],
  [`${own}.model.matches('^A')`, false],
  [`${own}.model.find('[0-9]+') == '100' && ${own}.model.charAt(0) == 'H'`, true],
  [`${own}.model.replace(' ', '-') == 'H100-PCIe' && ${own}.model.split(' ')[1] == 'PCIe'`, true],
  [
    `sets.contains([0, 1], [${own}.numa]) && !sets.intersects(['a'], ['b']) && sets.equivalent([1, 1], [1])`,
    true,
  ],
  [`${memory}.compareTo(quantity('80Gi')) == 0 && ${memory} == quantity('81920Mi')`, true],
  [`${memory}.isGreaterThan(quantity('80G')) && !${memory}.isLessThan(quantity('80Gi'))`, true],
  [
    `${memory}.sub(quantity('79Gi')).add(1).asInteger() == 1073741825 && !quantity('1500m').isInteger()`,
    true,
  ],
  [`${memory}.isGreaterThan(quantity(${own}.model))`, 'error'],
  [`device.capacity['${GPU}'].cores.isGreaterThan(quantity('1'))`, 'error'],
  [`${own}.driverVersion.isGreaterThan(semver('550.9.0')) && ${own}.driverVersion.major() == 550`, true],
  [
    `${own}.driverVersion == semver('550.54.15+build') && semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))`,
    true,
  ],
  [`${own}.driverVersion.compareTo(semver('v550.054', true)) == 1 && !isSemver('v1.0.0')`, true],
  [`${own}.driverVersion.isLessThan(semver('600'))`, 'error'],
];
