// Karmada's side of the estimator service. The messages are built field by field, apart from the hub's own definitions.
import { type ChannelCredentials, Client, credentials, Metadata } from '@grpc/grpc-js';
import protobuf from 'protobufjs';

const SERVICE = '/github.com.karmada_io.karmada.pkg.estimator.service.Estimator';

type Field = [number: number, value: string | number | Uint8Array | undefined];

export function message(...fields: Field[]) {
  const writer = protobuf.Writer.create();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.uint32(number << 3).int64(value);
    else if (value !== undefined) writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
  }
  return Buffer.from(writer.finish());
}

/** A map of resources to Quantity messages, as the field with this number. */
export function quantities(number: number, requests: Record<string, string>) {
  return Object.entries(requests).map(([name, text]): Field => [
    number,
    message([1, name], [2, message([1, text])]),
  ]);
}

export function component(name: string, replicas: number, requests: Record<string, string>) {
  return message([1, name], [2, message(...quantities(4, requests))], [3, replicas]);
}

export function estimatorAt(port: number, secured: ChannelCredentials = credentials.createInsecure()) {
  // Each has a connection of its own, as in Karmada.
  const options = { 'grpc.use_local_subchannel_pool': 1, 'grpc.enable_http_proxy': 0 };
  const client = new Client(`127.0.0.1:${port}`, secured, {
    ...options,
    'grpc.ssl_target_name_override': 'hub.test',
  });
  const same = (bytes: Buffer) => bytes;
  function call(method: string, request: Buffer, object?: string) {
    const metadata = new Metadata();
    if (object) metadata.set('object', object);
    return new Promise<number>((resolve, reject) =>
      client.makeUnaryRequest(`${SERVICE}/${method}`, same, same, request, metadata, (error, answer) =>
        error
          ? reject(error)
          : resolve(answer!.length === 0 ? 0 : protobuf.Reader.create(answer!).skip(1).int32()),
      ),
    );
  }
  return {
    call,
    replicas: (cluster: string, requests: Record<string, string>, object?: string) =>
      call('MaxAvailableReplicas', message([1, cluster], [2, message(...quantities(5, requests))]), object),
    close: () => client.close(),
  };
}
