// What the hub believes of manifests, against a real kube-apiserver.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BUILT_IN_KINDS } from '#domain/workload/manifest/built-in-kinds.js';
import { documentsOf } from '#domain/workload/manifest/documents.js';
import { GANG_FIELDS, type Shape } from '#domain/workload/manifest/shapes.js';
import { typingErrorsIn } from '#domain/workload/manifest/typing-errors.js';
import { ACCEPTED_SPECS, REFUSED_SPECS } from '../builders/refused-pods.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { lacks } from '../support/programs.js';

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
}

describe.skipIf(lacks('the manifest rules', 'etcd', 'kube-apiserver'))('kube-apiserver', () => {
  let plane: ControlPlane;
  const schemas: Record<string, Schema> = {};
  beforeAll(async () => {
    plane = await startControlPlane();
    for (const group of ['api/v1', 'apis/apps/v1', 'apis/batch/v1']) {
      const { components } = await plane.request<{ components: { schemas: object } }>(
        'GET',
        `/openapi/v3/${group}`,
      );
      Object.assign(schemas, components.schemas);
    }
  });
  afterAll(() => plane.close());

  const schemaOf = (kind: string) =>
    Object.entries(schemas).find(([name]) => name.endsWith(`.v1.${kind}`))![1];

  function resolved(schema: Schema): Schema {
    const { $ref } = schema.allOf?.[0] ?? schema;
    return $ref ? schemas[$ref.split('/').at(-1)!]! : schema;
  }

  function expectSameFields(shape: Shape, schema: Schema, path: string) {
    const { properties = {} } = resolved(schema.items ?? schema);
    const names = [...shape.fields.keys()].filter((name) => !GANG_FIELDS.includes(name));
    expect(names.sort(), path).toEqual(Object.keys(properties).sort());
    for (const [name, field] of shape.fields) {
      if (field.shape) expectSameFields(field.shape, properties[name]!, `${path}.${name}`);
    }
  }

  /** An object with every field that the schema has, at every depth. */
  function fullest(schema: Schema): unknown {
    const { items, properties, additionalProperties } = resolved(schema);
    if (items) return [fullest(items)];
    if (additionalProperties) return { resources: fullest(additionalProperties) };
    if (!properties) return 'text';
    return Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, fullest(inner)]));
  }

  describe.each([...BUILT_IN_KINDS])('on a %s', (kind, { shape }) => {
    it('has the fields that the hub knows', () => {
      // Every other kind has a status, and one that is pasted here does no harm.
      const { properties } = schemaOf(kind);
      expectSameFields(shape, { properties: { status: {}, ...properties } }, kind);
    });

    it('has no field that the hub refuses or warns of', () => {
      const [document] = documentsOf({ ...(fullest(schemaOf(kind)) as object), kind });
      expect(typingErrorsIn(document!)).toEqual({ faults: [], warnings: [] });
    });
  });

  const create = (spec: object) =>
    plane.request('POST', '/api/v1/namespaces/default/pods?dryRun=All&fieldValidation=Strict', {
      metadata: { name: 'trial' },
      spec,
    });

  it.each(REFUSED_SPECS)('refuses a pod where %s', async (_reason, spec) => {
    await expect(create(spec)).rejects.toThrow(/: 422 /);
  });

  it.each(ACCEPTED_SPECS)('takes %j', async (spec) => {
    await expect(create(spec)).resolves.toMatchObject({ kind: 'Pod' });
  });
});
