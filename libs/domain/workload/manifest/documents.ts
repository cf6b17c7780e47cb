import { InvalidInput } from '../../invalid-input.js';
import { Field, pathText } from './field.js';

const MAX_LISTED = 10;

/** One object of the input. */
export class ManifestDocument {
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  /** The API group, such as `apps`. Empty for the core group, and where there is no apiVersion. */
  readonly group: string;

  constructor(readonly root: Field) {
    const metadata = root.at('metadata');
    this.kind = root.at('kind').text;
    this.name = metadata.at('name').text;
    this.namespace = metadata.at('namespace').text;
    const apiVersion = root.at('apiVersion').text ?? '';
    this.group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  }

  /** The group of a custom resource always has a dot. */
  get isBuiltIn(): boolean {
    return !this.group.includes('.');
  }

  /** Such as `Deployment web`. */
  get title(): string {
    return (
      [this.kind?.slice(0, 63), this.name?.slice(0, 253)].filter(Boolean).join(' ') ||
      'a document with no kind'
    );
  }

  /** Such as `Deployment web: spec.replicas`. */
  titleOf(field: Field): string {
    const path = pathText(field.path(this.root));
    return (this.kind ?? this.name) ? `${this.title}: ${path}` : path;
  }
}

/** The objects of a manifest, a List, or an array of either. */
export function documentsOf(input: unknown, limit = Infinity): ManifestDocument[] {
  const documents: ManifestDocument[] = [];
  const itemsOf = (list: Field): Field[] => {
    if (documents.length + list.length > limit) throw new InvalidInput(`at most ${limit} documents`);
    return list.items();
  };
  const top = new Field(input);
  for (const each of Array.isArray(input) ? itemsOf(top) : [top]) {
    const items = each.at('items');
    for (const root of Array.isArray(items.value) ? itemsOf(items) : [each]) {
      documents.push(new ManifestDocument(root));
    }
  }
  return documents;
}

export function titlesOf(documents: readonly ManifestDocument[]): string {
  const titles = documents.slice(0, MAX_LISTED).map(({ title }) => title);
  return titles.join(', ') + (documents.length > MAX_LISTED ? ', ...' : '');
}
