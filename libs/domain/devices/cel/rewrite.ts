// Writes an expression out again in the form that is evaluated: with its work metered, and with the calls replaced
// that the library handles otherwise than Kubernetes does.
//
//   has(device.attributes['a.io'].x)     device.attributes['a.io'].?x.hasValue()
//   device.driver.matches('^a')          metered_value(device.driver.bounded_matches('^a'))
import type { ASTNode } from '@marcbachmann/cel-js';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
const REPLACED = new Set(['matches', 'join']);
/** `device` is three keys away from an attribute's value, `device.attributes` two, and one of its domains one. */
const DEVICE_DEPTH = 3;

/** By variable, its depth. */
type Scope = ReadonlyMap<string, number>;

interface Written {
  text: string;
  depth: number;
}

export interface Rewritten {
  text: string;
  /** The names, without a domain, of all attributes and capacities that it can read. Absent if it can read any. */
  reads?: ReadonlySet<string>;
}

export function rewrite(root: ASTNode): Rewritten {
  const writer = new Writer();
  const text = writer.value(root, new Map([['device', DEVICE_DEPTH]]));
  return { text, reads: writer.readsAny ? undefined : writer.reads };
}

const plain = (text: string): Written => ({ text, depth: 0 });
const metered = (text: string): string => `metered_value(${text})`;
/** For a part whose error may be swallowed. It pays for one in advance, and gets that back if it comes to its end. */
const attempted = (text: string): string =>
  `(metered_start(${text.length}) ? metered_end(${text}) : dyn(false))`;
const nameOf = (node: ASTNode | undefined): string | undefined => (node?.op === 'id' ? node.args : undefined);
const literalOf = (node: ASTNode): string | undefined =>
  node.op === 'value' && typeof node.args === 'string' ? node.args : undefined;

class Writer {
  readonly reads = new Set<string>();
  readsAny = false;

  /** For a place where the whole of a map could be read. */
  value(node: ASTNode, scope: Scope): string {
    const { text, depth } = this.write(node, scope);
    if (depth > 0) this.readsAny = true;
    return text;
  }

  private values(nodes: ASTNode[], scope: Scope): string {
    return nodes.map((node) => this.value(node, scope)).join(', ');
  }

  private write(node: ASTNode, scope: Scope): Written {
    const value = (inner: ASTNode): string => this.value(inner, scope);
    switch (node.op) {
      case 'value':
        return plain(node.input.slice(node.start, node.end));
      case 'id': {
        const depth = scope.get(node.args);
        return { text: depth === 0 ? metered(node.args) : node.args, depth: depth ?? 0 };
      }
      case '.':
      case '.?':
        return this.select(node.args[0], node.args[1], node.op + node.args[1], scope);
      case '[]':
      case '[?]':
        return this.select(
          node.args[0],
          literalOf(node.args[1]),
          `${node.op.slice(0, -1)}${value(node.args[1])}]`,
          scope,
        );
      case 'call':
        return this.call(...node.args, scope);
      case 'rcall':
        return this.method(...node.args, scope);
      case 'list':
        return plain(`[${this.values(node.args, scope)}]`);
      case 'map':
        return plain(`{${node.args.map(([key, item]) => `${value(key)}: ${value(item)}`).join(', ')}}`);
      case '?:':
        return plain(`(${value(node.args[0])} ? ${value(node.args[1])} : ${value(node.args[2])})`);
      case '!_':
      case '-_':
        return plain(`(${node.op[0]}${value(node.args)})`);
      case '&&':
      case '||': {
        const sides = node.args.map((side) =>
          side.op === '&&' || side.op === '||' ? value(side) : attempted(value(side)),
        );
        return plain(`(${sides.join(` ${node.op} `)})`);
      }
      case 'in':
        return this.membership(...node.args, scope);
      default:
        return plain(`(${value(node.args[0])} ${node.op} ${value(node.args[1])})`);
    }
  }

  /** `key` is undefined if it is computed. */
  private select(from: ASTNode, key: string | undefined, access: string, scope: Scope): Written {
    const { text, depth } = this.write(from, scope);
    if (depth === 1 && key !== undefined) this.reads.add(key);
    if (depth === 1 && key === undefined) this.readsAny = true;
    const isDriver = depth === DEVICE_DEPTH && key === 'driver';
    return { text: text + access, depth: isDriver ? 0 : Math.max(0, depth - 1) };
  }

  private membership(item: ASTNode, collection: ASTNode, scope: Scope): Written {
    const [key, { text, depth }] = [literalOf(item), this.write(collection, scope)];
    if (depth === 1 && key !== undefined) this.reads.add(key);
    else if (depth > 0) this.readsAny = true;
    // Any domain can be looked up, but only those that the device has are in the map.
    return plain(`(${this.value(item, scope)} in ${text}${depth === 2 ? '.map(domain, domain)' : ''})`);
  }

  private call(name: string, args: ASTNode[], scope: Scope): Written {
    const [first, ...rest] = args;
    // The library's `has` takes no index on the way to the field.
    if (name === 'has' && first?.op === '.' && rest.length === 0) {
      const [from, key] = first.args;
      return plain(`${this.select(from, key, `.?${key}`, scope).text}.hasValue()`);
    }
    if (name === 'matches' && first) return this.method(name, first, rest, scope);
    return plain(metered(`${name}(${this.values(args, scope)})`));
  }

  private method(name: string, receiver: ASTNode, args: ASTNode[], scope: Scope): Written {
    const [variable, rest] = [nameOf(args[0]), args.slice(1)];
    if (nameOf(receiver) === 'sets' && !scope.has('sets')) return this.call(`sets_${name}`, args, scope);
    if (name === 'bind' && nameOf(receiver) === 'cel' && variable && rest.length === 2) {
      const bound = this.write(rest[0]!, scope);
      const body = this.value(rest[1]!, new Map(scope).set(variable, bound.depth));
      return plain(`cel.bind(${variable}, ${bound.text}, ${body})`);
    }
    const target = this.value(receiver, scope);
    if (LOOPS.has(name) && variable) {
      const inner = new Map(scope).set(variable, 0);
      const bodies = rest.map((body) => attempted(this.value(body, inner))).join(', ');
      return plain(metered(`${target}.${name}(${variable}, ${bodies})`));
    }
    return plain(
      metered(`${target}.${REPLACED.has(name) ? 'bounded_' : ''}${name}(${this.values(args, scope)})`),
    );
  }
}
