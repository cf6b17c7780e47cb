import type { FleetgaugeClient } from '#client/client.js';
import type { Column } from '../output/table.js';

/** The flags of `get` that narrow or order a list. */
export interface Filters {
  selector?: string;
  cluster?: string;
  groupBy?: string;
  by?: string;
  since?: string;
  actor?: string;
  action?: string;
  target?: string;
  team?: string;
  limit?: number;
  propertySelector?: string;
  apiKinds?: string;
  maxAge?: string;
  /** If the hub cannot sort this kind, the command does, using `sortKeys` and `figures`. */
  sortBy?: string;
}

export type SortValue = string | number | bigint | undefined;
export type SortKeys<Item> = Record<string, { read(item: Item): SortValue }['read']>;

export interface Listing<Item> {
  items: Item[];
  warnings?: string[];
}

/** Something that `get` lists and, if it has `remove`, `delete` removes. */
export interface Kind<Item = unknown> {
  singular: string;
  plural: string;
  shortNames?: string[];
  /** The filters that `list` obeys. Any other is refused, not ignored. */
  filters: (keyof Filters)[];
  list(client: FleetgaugeClient, filters: Filters): Promise<Listing<Item>>;
  /** Its items have no names of their own, so a name is a cluster's. */
  isNamedByCluster?: boolean;
  whenEmpty?: string;
  /** Without this, a named item is picked from the list. */
  get?(client: FleetgaugeClient, name: string): Promise<Item>;
  remove?(client: FleetgaugeClient, name: string): Promise<void>;
  /** What --sort-by takes besides `name`. */
  sortKeys?: SortKeys<Item>;
  /** For --sort-by FIGURE-RESOURCE. */
  figures?: {
    names: readonly string[];
    of(item: Item, figure: string, resource: string): string | undefined;
  };
  nameOf(item: Item): string;
  columns(items: Item[], filters: Filters): Column<Item>[];
}
