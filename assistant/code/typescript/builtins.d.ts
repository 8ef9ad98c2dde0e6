// The part of the standard library that passes the program's types on, or that tells types apart.
// A global that is not here, such as HTMLElement, is taken to have no member that the program declares.

type Partial<T> = { [K in keyof T]?: T[K] };
type Required<T> = { [K in keyof T]-?: T[K] };
type Readonly<T> = { [K in keyof T]: T[K] };
type Pick<T, Keys extends keyof T> = { [K in Keys]: T[K] };
type Omit<T, Keys> = Pick<T, Exclude<keyof T, Keys>>;
type Record<Keys extends PropertyKey, V> = { [K in Keys]: V };
type Exclude<T, U> = T extends U ? never : T;
type Extract<T, U> = T extends U ? T : never;
type NonNullable<T> = T & {};
type Parameters<F> = F extends (...all: infer P) => any ? P : never;
type ReturnType<F> = F extends (...all: any) => infer R ? R : any;
type ConstructorParameters<C> = C extends new (...all: infer P) => any ? P : never;
type InstanceType<C> = C extends new (...all: any) => infer R ? R : any;
type ThisParameterType<F> = F extends (this: infer T, ...all: any) => any ? T : unknown;
type OmitThisParameter<F> = F extends (...all: infer P) => infer R ? (...all: P) => R : F;
type Awaited<T> = T extends PromiseLike<infer V> ? Awaited<V> : T;
type PropertyKey = string | number | symbol;
type Uppercase<S> = intrinsic;
type Lowercase<S> = intrinsic;
type Capitalize<S> = intrinsic;
type Uncapitalize<S> = intrinsic;
type NoInfer<T> = intrinsic;
interface ThisType<T> {}

interface Object {
  constructor: Function;
  toString(): string;
  valueOf(): Object;
  hasOwnProperty(key: PropertyKey): boolean;
}
interface PropertyDescriptor {
  configurable?: boolean;
  enumerable?: boolean;
  writable?: boolean;
  value?: any;
  get?(): any;
  set?(value: any): void;
}
interface ObjectConstructor {
  new (value?: any): Object;
  prototype: Object;
  assign<T, A>(target: T, a: A): T & A;
  assign<T, A, B>(target: T, a: A, b: B): T & A & B;
  assign<T, A, B, C>(target: T, a: A, b: B, c: C): T & A & B & C;
  assign(target: object, ...sources: any[]): any;
  create(prototype: any, properties?: any): any;
  defineProperty<T>(target: T, key: PropertyKey, descriptor: PropertyDescriptor & ThisType<any>): T;
  defineProperties<T>(target: T, descriptors: Record<PropertyKey, PropertyDescriptor> & ThisType<any>): T;
  getOwnPropertyDescriptor(target: any, key: PropertyKey): PropertyDescriptor | undefined;
  getOwnPropertyNames(target: any): string[];
  getPrototypeOf(target: any): any;
  freeze<T>(target: T): T;
  seal<T>(target: T): T;
  keys(target: {}): string[];
  values<V>(target: { [key: string]: V } | ArrayLike<V>): V[];
  values(target: {}): any[];
  entries<V>(target: { [key: string]: V } | ArrayLike<V>): [string, V][];
  entries(target: {}): [string, any][];
  fromEntries<V = any>(entries: Iterable<[PropertyKey, V]>): { [key: string]: V };
  fromEntries(entries: Iterable<any[]>): any;
  groupBy<K, T>(items: Iterable<T>, keyOf: (item: T, index: number) => K): Partial<Record<K, T[]>>;
}
declare var Object: ObjectConstructor;
declare function structuredClone<T>(value: T, options?: any): T;

interface Function {
  toString(): string;
  name: string;
  length: number;
  prototype: any;
  call<T, P extends any[], R>(this: (this: T, ...all: P) => R, self: T, ...all: P): R;
  apply<T, P extends any[], R>(this: (this: T, ...all: P) => R, self: T, all?: P): R;
  bind<F>(this: F, self: any): F;
  bind<P extends any[], R>(this: (a: any, ...rest: P) => R, self: any, a: any): (...rest: P) => R;
  bind<P extends any[], R>(this: (a: any, b: any, ...rest: P) => R, self: any, a: any, b: any): (...rest: P) => R;
  bind<R>(this: (...all: any[]) => R, self: any, ...given: any[]): (...rest: any[]) => R;
}
type CallableFunction = Function;
type NewableFunction = Function;

interface String {
  toString(): string;
  valueOf(): string;
  length: number;
  [index: number]: string;
  [Symbol.iterator](): IterableIterator<string>;
  charAt(index: number): string;
  charCodeAt(index: number): number;
  concat(...parts: string[]): string;
  endsWith(text: string, end?: number): boolean;
  includes(text: string, start?: number): boolean;
  indexOf(text: string, start?: number): number;
  lastIndexOf(text: string, start?: number): number;
  match(pattern: string | RegExp): RegExpMatchArray | null;
  padEnd(length: number, fill?: string): string;
  padStart(length: number, fill?: string): string;
  repeat(count: number): string;
  replace(pattern: string | RegExp, by: string | ((match: string, ...groups: any[]) => string)): string;
  replaceAll(pattern: string | RegExp, by: string | ((match: string, ...groups: any[]) => string)): string;
  slice(start?: number, end?: number): string;
  split(separator: string | RegExp, limit?: number): string[];
  startsWith(text: string, start?: number): boolean;
  substring(start: number, end?: number): string;
  toLowerCase(): string;
  toUpperCase(): string;
  trim(): string;
}
interface Number { toFixed(digits?: number): string; toString(radix?: number): string; valueOf(): number }
interface Boolean { valueOf(): boolean }
interface BigInt { toString(radix?: number): string; valueOf(): bigint }
interface Symbol { description: string | undefined; toString(): string; valueOf(): symbol }
declare function String(value?: any): string;
declare function Number(value?: any): number;
declare function Boolean(value?: any): boolean;

interface RegExp {
  source: string;
  lastIndex: number;
  test(text: string): boolean;
  exec(text: string): RegExpExecArray | null;
}
interface RegExpMatchArray extends Array<string> { index?: number }
interface RegExpExecArray extends Array<string> { index: number }
declare var RegExp: { new (pattern: string | RegExp, flags?: string): RegExp };
interface Date { toString(): string; valueOf(): number; getTime(): number; toISOString(): string }
declare var Date: { new (...parts: any[]): Date; now(): number };
interface JSON { parse(text: string, reviver?: any): any; stringify(value: any, replacer?: any, indent?: any): string }
declare var JSON: JSON;

interface Error { name: string; message: string; stack?: string; cause?: unknown }
interface ErrorConstructor { new (message?: string, options?: { cause?: unknown }): Error; (message?: string): Error }
declare var Error: ErrorConstructor;
declare var TypeError: ErrorConstructor;
declare var RangeError: ErrorConstructor;
declare var SyntaxError: ErrorConstructor;

interface IteratorYieldResult<T> { done?: false; value: T }
interface IteratorReturnResult<R> { done: true; value: R }
type IteratorResult<T, R = any> = IteratorYieldResult<T> | IteratorReturnResult<R>;
interface Iterator<T, R = any, N = any> { next(value?: N): IteratorResult<T, R> }
interface Iterable<T, R = any, N = any> { [Symbol.iterator](): Iterator<T, R, N> }
interface IterableIterator<T, R = undefined, N = any> extends Iterator<T, R, N> { [Symbol.iterator](): IterableIterator<T, R, N> }
interface Generator<T = unknown, R = any, N = any> extends IterableIterator<T, R, N> {}
interface AsyncIterator<T, R = any, N = any> { next(value?: N): Promise<IteratorResult<T, R>> }
interface AsyncIterable<T, R = any, N = any> { [Symbol.asyncIterator](): AsyncIterator<T, R, N> }
interface AsyncIterableIterator<T, R = any, N = any> extends AsyncIterator<T, R, N> { [Symbol.asyncIterator](): AsyncIterableIterator<T, R, N> }
interface AsyncGenerator<T = unknown, R = any, N = any> extends AsyncIterableIterator<T, R, N> {}

interface ArrayLike<T> { length: number; [index: number]: T }
// Each interface declares its own members, since a member and one that it inherits would have to keep one name.
interface ReadonlyArray<T> {
  length: number;
  [index: number]: T;
  toString(): string;
  [Symbol.iterator](): IterableIterator<T>;
  at(index: number): T | undefined;
  concat(...items: (T | T[])[]): T[];
  entries(): IterableIterator<[number, T]>;
  keys(): IterableIterator<number>;
  values(): IterableIterator<T>;
  every<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): this is S[];
  every(test: (item: T, index: number, all: T[]) => unknown, self?: any): boolean;
  some(test: (item: T, index: number, all: T[]) => unknown, self?: any): boolean;
  filter<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S[];
  filter(test: (item: T, index: number, all: T[]) => unknown, self?: any): T[];
  find<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S | undefined;
  find(test: (item: T, index: number, all: T[]) => unknown, self?: any): T | undefined;
  findLast<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S | undefined;
  findLast(test: (item: T, index: number, all: T[]) => unknown, self?: any): T | undefined;
  findIndex(test: (item: T, index: number, all: T[]) => unknown, self?: any): number;
  findLastIndex(test: (item: T, index: number, all: T[]) => unknown, self?: any): number;
  flat(depth?: number): (T extends (infer Inner)[] ? Inner : T)[];
  flatMap<U>(change: (item: T, index: number, all: T[]) => U | U[], self?: any): U[];
  forEach(visit: (item: T, index: number, all: T[]) => void, self?: any): void;
  includes(item: T, start?: number): boolean;
  indexOf(item: T, start?: number): number;
  lastIndexOf(item: T, start?: number): number;
  join(separator?: string): string;
  map<U>(change: (item: T, index: number, all: T[]) => U, self?: any): U[];
  reduce(fold: (total: T, item: T, index: number, all: T[]) => T, start?: T): T;
  reduce<U>(fold: (total: U, item: T, index: number, all: T[]) => U, start: U): U;
  reduceRight(fold: (total: T, item: T, index: number, all: T[]) => T, start?: T): T;
  reduceRight<U>(fold: (total: U, item: T, index: number, all: T[]) => U, start: U): U;
  slice(start?: number, end?: number): T[];
  toReversed(): T[];
  toSorted(compare?: (a: T, b: T) => number): T[];
  toSpliced(start: number, count?: number, ...items: T[]): T[];
  with(index: number, item: T): T[];
}
interface Array<T> {
  length: number;
  [index: number]: T;
  toString(): string;
  [Symbol.iterator](): IterableIterator<T>;
  at(index: number): T | undefined;
  concat(...items: (T | T[])[]): T[];
  entries(): IterableIterator<[number, T]>;
  keys(): IterableIterator<number>;
  values(): IterableIterator<T>;
  every<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): this is S[];
  every(test: (item: T, index: number, all: T[]) => unknown, self?: any): boolean;
  some(test: (item: T, index: number, all: T[]) => unknown, self?: any): boolean;
  filter<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S[];
  filter(test: (item: T, index: number, all: T[]) => unknown, self?: any): T[];
  find<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S | undefined;
  find(test: (item: T, index: number, all: T[]) => unknown, self?: any): T | undefined;
  findLast<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: any): S | undefined;
  findLast(test: (item: T, index: number, all: T[]) => unknown, self?: any): T | undefined;
  findIndex(test: (item: T, index: number, all: T[]) => unknown, self?: any): number;
  findLastIndex(test: (item: T, index: number, all: T[]) => unknown, self?: any): number;
  flat(depth?: number): (T extends (infer Inner)[] ? Inner : T)[];
  flatMap<U>(change: (item: T, index: number, all: T[]) => U | U[], self?: any): U[];
  forEach(visit: (item: T, index: number, all: T[]) => void, self?: any): void;
  includes(item: T, start?: number): boolean;
  indexOf(item: T, start?: number): number;
  lastIndexOf(item: T, start?: number): number;
  join(separator?: string): string;
  map<U>(change: (item: T, index: number, all: T[]) => U, self?: any): U[];
  reduce(fold: (total: T, item: T, index: number, all: T[]) => T, start?: T): T;
  reduce<U>(fold: (total: U, item: T, index: number, all: T[]) => U, start: U): U;
  reduceRight(fold: (total: T, item: T, index: number, all: T[]) => T, start?: T): T;
  reduceRight<U>(fold: (total: U, item: T, index: number, all: T[]) => U, start: U): U;
  slice(start?: number, end?: number): T[];
  toReversed(): T[];
  toSorted(compare?: (a: T, b: T) => number): T[];
  toSpliced(start: number, count?: number, ...items: T[]): T[];
  with(index: number, item: T): T[];
  fill(item: T, start?: number, end?: number): T[];
  pop(): T | undefined;
  push(...items: T[]): number;
  reverse(): T[];
  shift(): T | undefined;
  sort(compare?: (a: T, b: T) => number): T[];
  splice(start: number, count?: number, ...items: T[]): T[];
  unshift(...items: T[]): number;
}
interface ArrayConstructor {
  new <T = any>(length?: number): T[];
  new <T>(...items: T[]): T[];
  <T = any>(length?: number): T[];
  prototype: any[];
  isArray(value: any): value is any[];
  from<T>(items: Iterable<T> | ArrayLike<T>): T[];
  from<T, U>(items: Iterable<T> | ArrayLike<T>, change: (item: T, index: number) => U): U[];
  of<T>(...items: T[]): T[];
}
declare var Array: ArrayConstructor;
interface TemplateStringsArray extends ReadonlyArray<string> { raw: string[] }

interface WeakMap<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): this;
  has(key: K): boolean;
  delete(key: K): boolean;
}
interface ReadonlyMap<K, V> {
  size: number;
  [Symbol.iterator](): IterableIterator<[K, V]>;
  get(key: K): V | undefined;
  has(key: K): boolean;
  forEach(visit: (value: V, key: K, all: Map<K, V>) => void, self?: any): void;
  entries(): IterableIterator<[K, V]>;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
}
interface Map<K, V> {
  size: number;
  [Symbol.iterator](): IterableIterator<[K, V]>;
  get(key: K): V | undefined;
  has(key: K): boolean;
  forEach(visit: (value: V, key: K, all: Map<K, V>) => void, self?: any): void;
  entries(): IterableIterator<[K, V]>;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
  set(key: K, value: V): this;
  delete(key: K): boolean;
  clear(): void;
}
interface WeakSet<T> {
  add(item: T): this;
  has(item: T): boolean;
  delete(item: T): boolean;
}
interface ReadonlySetLike<T> { size: number; has(item: T): boolean; keys(): Iterator<T> }
interface ReadonlySet<T> {
  union<U>(other: ReadonlySetLike<U>): Set<T | U>;
  intersection<U>(other: ReadonlySetLike<U>): Set<T & U>;
  difference<U>(other: ReadonlySetLike<U>): Set<T>;
  symmetricDifference<U>(other: ReadonlySetLike<U>): Set<T | U>;
  isSubsetOf(other: ReadonlySetLike<unknown>): boolean;
  isSupersetOf(other: ReadonlySetLike<unknown>): boolean;
  isDisjointFrom(other: ReadonlySetLike<unknown>): boolean;
  size: number;
  [Symbol.iterator](): IterableIterator<T>;
  has(item: T): boolean;
  forEach(visit: (item: T, again: T, all: Set<T>) => void, self?: any): void;
  entries(): IterableIterator<[T, T]>;
  keys(): IterableIterator<T>;
  values(): IterableIterator<T>;
}
interface Set<T> {
  union<U>(other: ReadonlySetLike<U>): Set<T | U>;
  intersection<U>(other: ReadonlySetLike<U>): Set<T & U>;
  difference<U>(other: ReadonlySetLike<U>): Set<T>;
  symmetricDifference<U>(other: ReadonlySetLike<U>): Set<T | U>;
  isSubsetOf(other: ReadonlySetLike<unknown>): boolean;
  isSupersetOf(other: ReadonlySetLike<unknown>): boolean;
  isDisjointFrom(other: ReadonlySetLike<unknown>): boolean;
  size: number;
  [Symbol.iterator](): IterableIterator<T>;
  has(item: T): boolean;
  forEach(visit: (item: T, again: T, all: Set<T>) => void, self?: any): void;
  entries(): IterableIterator<[T, T]>;
  keys(): IterableIterator<T>;
  values(): IterableIterator<T>;
  add(item: T): this;
  delete(item: T): boolean;
  clear(): void;
}
interface WeakRef<T> { deref(): T | undefined }
declare var Map: { new <K = any, V = any>(entries?: Iterable<[K, V]> | null): Map<K, V> };
declare var WeakMap: { new <K = object, V = any>(entries?: Iterable<[K, V]> | null): WeakMap<K, V> };
declare var Set: { new <T = any>(items?: Iterable<T> | null): Set<T> };
declare var WeakSet: { new <T = object>(items?: Iterable<T> | null): WeakSet<T> };
declare var WeakRef: { new <T>(target: T): WeakRef<T> };

interface PromiseLike<T> {
  then<A = T, B = never>(done?: ((value: T) => A | PromiseLike<A>) | null, failed?: ((reason: any) => B | PromiseLike<B>) | null): PromiseLike<A | B>;
}
interface Promise<T> {
  then<A = T, B = never>(done?: ((value: T) => A | PromiseLike<A>) | null, failed?: ((reason: any) => B | PromiseLike<B>) | null): Promise<A | B>;
  catch<B = never>(failed?: ((reason: any) => B | PromiseLike<B>) | null): Promise<T | B>;
  finally(settled?: (() => void) | null): Promise<T>;
}
interface PromiseFulfilledResult<T> { status: "fulfilled"; value: T }
interface PromiseRejectedResult { status: "rejected"; reason: any }
type PromiseSettledResult<T> = PromiseFulfilledResult<T> | PromiseRejectedResult;
interface PromiseConstructor {
  new <T>(start: (resolve: (value: T | PromiseLike<T>) => void, reject: (reason?: any) => void) => void): Promise<T>;
  resolve(): Promise<void>;
  resolve<T>(value: T): Promise<Awaited<T>>;
  reject<T = never>(reason?: any): Promise<T>;
  all<T extends unknown[] | []>(values: T): Promise<{ [K in keyof T]: Awaited<T[K]> }>;
  all<T>(values: Iterable<T>): Promise<Awaited<T>[]>;
  allSettled<T extends unknown[] | []>(values: T): Promise<{ [K in keyof T]: PromiseSettledResult<Awaited<T[K]>> }>;
  race<T>(values: Iterable<T>): Promise<Awaited<T>>;
  any<T>(values: Iterable<T>): Promise<Awaited<T>>;
}
declare var Promise: PromiseConstructor;

interface ProxyHandler<T> {
  apply?(target: T, self: any, all: any[]): any;
  construct?(target: T, all: any[], newTarget: Function): object;
  defineProperty?(target: T, key: string | symbol, descriptor: PropertyDescriptor): boolean;
  deleteProperty?(target: T, key: string | symbol): boolean;
  get?(target: T, key: string | symbol, receiver: any): any;
  getOwnPropertyDescriptor?(target: T, key: string | symbol): PropertyDescriptor | undefined;
  getPrototypeOf?(target: T): object | null;
  has?(target: T, key: string | symbol): boolean;
  isExtensible?(target: T): boolean;
  ownKeys?(target: T): ArrayLike<string | symbol>;
  preventExtensions?(target: T): boolean;
  set?(target: T, key: string | symbol, value: any, receiver: any): boolean;
  setPrototypeOf?(target: T, prototype: object | null): boolean;
}
declare var Proxy: {
  new <T>(target: T, handler: ProxyHandler<T>): T;
  revocable<T>(target: T, handler: ProxyHandler<T>): { proxy: T; revoke(): void };
};

interface CustomEvent<T = any> extends Event { detail: T }
interface MessageEvent<T = any> extends Event { data: T }
