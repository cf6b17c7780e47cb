// The messages of Karmada's estimator service, with the fields of every release from 1.12 to 1.19.
import protobuf from 'protobufjs';
import { InvalidInput } from '#domain/invalid-input.js';

export const SERVICE = 'github.com.karmada_io.karmada.pkg.estimator.service.Estimator';

const { root } = protobuf.parse(`
  syntax = "proto2";

  message Quantity { optional string text = 1; }
  message Requirement { optional string key = 1; optional string operator = 2; repeated string values = 3; }
  message Term { repeated Requirement matchExpressions = 1; repeated Requirement matchFields = 2; }
  message NodeSelector { repeated Term nodeSelectorTerms = 1; }
  message Toleration {
    optional string key = 1; optional string operator = 2; optional string value = 3; optional string effect = 4;
  }

  // Karmada declares each "new" field as bytes that hold the old type's encoding. On the wire that is the same thing.
  message NodeClaim {
    optional NodeSelector oldAffinity = 1; map<string, string> nodeSelector = 2; repeated Toleration oldTolerations = 3;
    optional NodeSelector newAffinity = 4; repeated Toleration newTolerations = 5;
  }
  message Replica {
    optional NodeClaim nodeClaim = 1; map<string, Quantity> oldRequests = 2; optional string namespace = 3;
    optional string priorityClassName = 4; map<string, Quantity> newRequests = 5;
  }
  message ComponentReplica {
    optional NodeClaim nodeClaim = 1; map<string, Quantity> oldRequests = 2;
    optional string priorityClassName = 3; map<string, Quantity> newRequests = 4;
  }
  message Component { optional string name = 1; optional ComponentReplica replica = 2; optional int32 count = 3; }
  message Assumed { optional string namespace = 1; repeated Component components = 2; }
  message Reference { optional string kind = 2; optional string namespace = 3; optional string name = 4; }

  message MaxAvailableReplicas { optional string cluster = 1; optional Replica replica = 2; repeated Assumed assumed = 3; }
  message MaxAvailableComponentSets {
    optional string cluster = 1; repeated Component components = 2; optional string namespace = 3; repeated Assumed assumed = 4;
  }
  message GetUnschedulableReplicas { optional string cluster = 1; optional Reference resource = 2; optional int64 nanoseconds = 3; }
  message Answer { optional int32 count = 1; }
`);

type Quantities = Record<string, { text?: string }>;

export interface Replica {
  nodeClaim?: {
    nodeSelector?: Record<string, string>;
    oldAffinity?: object;
    newAffinity?: object;
    oldTolerations?: object[];
    newTolerations?: object[];
  };
  oldRequests?: Quantities;
  newRequests?: Quantities;
  namespace?: string;
  priorityClassName?: string;
}

export interface Component {
  name?: string;
  replica?: Replica;
  count?: number;
}

/** What Karmada has sent to the cluster, and has not yet seen running. */
export interface Assumed {
  namespace?: string;
  components?: Component[];
}

export interface Requests {
  MaxAvailableReplicas: { replica?: Replica; assumed?: Assumed[] };
  MaxAvailableComponentSets: { components?: Component[]; namespace?: string; assumed?: Assumed[] };
  GetUnschedulableReplicas: {
    resource?: Partial<Record<'kind' | 'namespace' | 'name', string>>;
    nanoseconds?: number;
  };
}

export type Method = keyof Requests;

export const METHODS: readonly Method[] = [
  'MaxAvailableReplicas',
  'MaxAvailableComponentSets',
  'GetUnschedulableReplicas',
];

export function decodeRequest<Name extends Method>(
  method: Name,
  bytes: Uint8Array,
): Requests[Name] & { cluster?: string } {
  const type = root.lookupType(method);
  try {
    return type.toObject(type.decode(bytes), { longs: Number });
  } catch (error) {
    throw new InvalidInput(`not a ${method} request: ${(error as Error).message}`);
  }
}

/** The three methods' answers have one shape. */
export function encodeAnswer(count: number): Buffer {
  return Buffer.from(root.lookupType('Answer').encode({ count }).finish());
}
