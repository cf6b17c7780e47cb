// Finds the fields that Kubernetes does not know. One that looks like a scheduling field is a fault, since counting
// without it would give a wrong answer that looks right. Any other may be from a newer Kubernetes.
import { InvalidInput, quoted } from '../../invalid-input.js';
import { getOrCreate } from '../../lookup.js';
import type { ManifestDocument } from './documents.js';
import { type Field, isComposite } from './field.js';
import type { Shape } from './shapes.js';
import { nearestName } from './spelling.js';

/** Each is compared with every known name. */
const MAX_UNKNOWN_NAMES = 100;

/** No list of containers, ports or rules may be longer, so the schema is left to refuse it. */
const MAX_ITEMS = 256;

const homes = (table: Record<string, string>): Map<string, string> =>
  new Map(
    Object.entries(table).flatMap(([home, names]) =>
      names.split(/\s+/).map((name): [string, string] => [name, home]),
    ),
  );

/** Where scheduling fields belong. No other field of a pod has a list or an object of such a name right inside. */
const DISTINCT_HOMES = homes({
  "under a container's resources": 'requests limits',
  'in a container': 'resources ports',
  "in the pod's spec": `containers initContainers nodeSelector affinity tolerations topologySpreadConstraints
    volumes resourceClaims schedulingGates`,
  "under the pod's affinity": 'nodeAffinity podAffinity podAntiAffinity',
});

const HOMES = new Map([
  ...DISTINCT_HOMES,
  ...homes({
    "under a container's resources.requests": 'cpu memory ephemeral-storage nvidia.com/gpu amd.com/gpu',
    "in one of a container's ports": 'hostPort',
    "in the pod's spec": 'nodeName hostNetwork overhead priorityClassName runtimeClassName schedulerName',
    'under nodeAffinity, podAffinity or podAntiAffinity': 'requiredDuringSchedulingIgnoredDuringExecution',
    'under a required node affinity': 'nodeSelectorTerms',
    'in a selector': 'matchLabels matchExpressions',
    'in an affinity term or a spread constraint': 'labelSelector topologyKey',
    'under metadata': 'labels namespace',
    'in the spec of a Deployment or its like': 'replicas',
    "in a Job's spec": 'parallelism completions',
    "in a StatefulSet's spec": 'volumeClaimTemplates',
  }),
]);

/** Outside its template, a custom kind may have these for its controller to pass on to the pods. */
const PASSED_ON = [
  'affinity',
  'nodeName',
  'nodeSelector',
  'priorityClassName',
  'resources',
  'runtimeClassName',
  'schedulerName',
  'tolerations',
  'topologySpreadConstraints',
];

export interface FieldFault {
  field: Field;
  message: string;
}

export interface FieldReport {
  faults: FieldFault[];
  warnings: string[];
}

/** Each name is reported once for each type of object, where it first occurs. */
export function unknownFields(document: ManifestDocument, shape: Shape, field = document.root): FieldReport {
  const search = new Search(document);
  search.visit(field, shape);
  return search.report;
}

class Search {
  readonly report: FieldReport = { faults: [], warnings: [] };
  private readonly seen = new Map<Shape, Set<string>>();
  private unknownNames = 0;

  constructor(private readonly document: ManifestDocument) {}

  /** A value of the wrong type is left for the schema to report. */
  visit(object: Field, shape: Shape): void {
    const { value } = object;
    if (!isComposite(value) || Array.isArray(value)) return;
    if (shape.isOpen) return this.visitCustom(object, shape);
    if (shape.values) return object.entries().forEach(([, each]) => this.visit(each, shape.values!));
    for (const name in value) {
      const known = shape.fields.get(name);
      if (!known) {
        if (this.isNew(name, shape)) this.checkUnknown(object.at(name), name, shape);
      } else if (isComposite(value[name]) && !known.isUnchecked) {
        if (known.shape) this.visitEach(object.at(name), known.shape);
        else this.checkIndented(object.at(name), shape);
      }
    }
  }

  private visitEach(field: Field, shape: Shape): void {
    if (field.length > MAX_ITEMS) return;
    for (const object of Array.isArray(field.value) ? field.items() : [field]) this.visit(object, shape);
  }

  /** A custom kind may have any field, so only a known name in the wrong case is certain to be a fault. */
  private visitCustom(object: Field, { fields }: Shape): void {
    for (const [name, { schedules, shape }] of fields) {
      if (shape) this.visitEach(object.at(name), shape);
      const wrong = [name.toLowerCase(), name[0]!.toUpperCase() + name.slice(1)].find(
        (spelling) => spelling !== name && object.has(spelling),
      );
      if (schedules && wrong) this.refuse(object.at(wrong), wrong, `did you mean ${quoted(name)}?`);
    }
    for (const name of PASSED_ON) {
      if (!object.has(name)) continue;
      const title = this.document.titleOf(object.at(name));
      this.report.warnings.push(`${title} is not applied; only the pod template is read`);
    }
  }

  /** A block that is indented too far lands in the field above it, such as `resources` in the last of `env`. */
  private checkIndented(field: Field, outer: Shape): void {
    const isList = Array.isArray(field.value);
    const objects = isList ? (field.value as unknown[]) : [field.value];
    objects.forEach((object, index) => {
      if (!isComposite(object) || Array.isArray(object)) return;
      for (const name in object) {
        if (!DISTINCT_HOMES.has(name) || !isComposite(object[name]) || !this.isNew(name, outer)) continue;
        this.refuse(
          isList ? field.at(index, name) : field.at(name),
          name,
          `it belongs ${DISTINCT_HOMES.get(name)}`,
        );
      }
    });
  }

  private checkUnknown(field: Field, name: string, { fields }: Shape): void {
    const meant = nearestName(name, [...fields.keys(), ...HOMES.keys()]);
    if (meant !== undefined && !fields.has(meant)) {
      return this.refuse(field, name, `${meant === name ? 'it' : quoted(meant)} belongs ${HOMES.get(meant)}`);
    }
    const hint = meant === undefined ? 'it may be from a newer Kubernetes' : `did you mean ${quoted(meant)}?`;
    if (meant !== undefined && fields.get(meant)!.schedules) return this.refuse(field, name, hint);
    this.report.warnings.push(`${this.document.titleOf(field)} is not known, and is passed over; ${hint}`);
  }

  private isNew(name: string, shape: Shape): boolean {
    const names = getOrCreate(this.seen, shape, () => new Set<string>());
    if (names.has(name)) return false;
    if (++this.unknownNames > MAX_UNKNOWN_NAMES) {
      throw new InvalidInput(`${this.document.title} has more than ${MAX_UNKNOWN_NAMES} unknown fields`);
    }
    names.add(name);
    return true;
  }

  private refuse(field: Field, name: string, hint: string): void {
    const where = this.document.kind ? ` in ${this.document.title}` : '';
    this.report.faults.push({ field, message: `unknown field ${quoted(name)}${where}: ${hint}` });
  }
}
