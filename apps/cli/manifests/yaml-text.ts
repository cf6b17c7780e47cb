import { createRequire } from 'node:module';
import { type YamlLibrary, YamlParser } from '#domain/manifests/yaml-parser.js';

// The package's CommonJS build parses more than twice as fast as its ES module.
export const yamlParser = new YamlParser(createRequire(import.meta.url)('js-yaml') as YamlLibrary);
