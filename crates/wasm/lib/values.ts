// The language's types as JavaScript values, checked on their way in.

import { mistyped, whole } from "./error.js";
import type { Encoded } from "./exports.js";

export type Vec3 = readonly [x: number, y: number, z: number];

/** The game's own number for something, from 0 to 2^53 - 1; `null` is `none`. */
export type Entity = number | null;

interface ValueOfType {
  bool: boolean;
  int: number;
  float: number;
  vec3: Vec3;
  entity: Entity;
  text: string;
  /** Microseconds on the game's clock; `null` is never. */
  moment: number | null;
  /** The variant's name. */
  enum: string;
}

export type Type = keyof ValueOfType;
export type Value<T extends Type = Type> = ValueOfType[T];
/** A value for each of these types. */
export type Values<Types extends readonly Type[]> = { -readonly [At in keyof Types]: Value<Types[At]> };

interface ArrayOfType {
  bool: Uint8Array;
  int: Int32Array;
  float: Float32Array;
  /** Three numbers for each agent. */
  vec3: Float32Array;
}

/** A value for each of many agents. Typed arrays are much the fastest. */
export type Column<T extends Type> = readonly Value<T>[] | (T extends keyof ArrayOfType ? ArrayOfType[T] : never);

const TYPES: readonly Type[] = ["bool", "int", "float", "vec3", "entity", "text", "moment", "enum"];

/** For each type's number, the typed array that holds it. */
export const ARRAYS = [Uint8Array, Int32Array, Float32Array, Float32Array] as const;

export function numberOf(type: Type): number {
  const number = TYPES.indexOf(type);
  if (number < 0) throw mistyped("a type", `one of ${TYPES.join(", ")}`, type);
  return number;
}

/** An entity, a moment or a limit as the module takes it: `null` is negative. */
export function optional(what: string, value: unknown): number {
  return value === null ? -1 : whole(what, value);
}

export interface Texts {
  intern(text: string): number;
}

/** `what` names the value in an error. */
export function encode(what: string, type: Type, value: unknown, texts: Texts): Encoded {
  switch (type) {
    case "bool":
      if (typeof value !== "boolean") throw mistyped(what, "true or false", value);
      return [0, value ? 1 : 0, 0, 0];
    case "int":
      return [1, whole(what, value, -(2 ** 31), 2 ** 31 - 1), 0, 0];
    case "float":
      if (typeof value !== "number") throw mistyped(what, "a number", value);
      return [2, value, 0, 0];
    case "vec3": {
      const parts = value as Vec3 | null | undefined;
      if (parts?.length !== 3 || parts.some?.((part) => typeof part !== "number") !== false) {
        throw mistyped(what, "an array of three numbers", value);
      }
      return [3, parts[0], parts[1], parts[2]];
    }
    case "entity":
    case "moment":
      return [numberOf(type), optional(what, value), 0, 0];
    default:
      if (typeof value !== "string") throw mistyped(what, "a string", value);
      return [numberOf(type), texts.intern(value), 0, 0];
  }
}

/** A payload, or one element of a list. */
export function encodeAll(what: string, types: readonly Type[], values: unknown, texts: Texts): number[] {
  if (!Array.isArray(values) || values.length !== types.length) {
    throw mistyped(what, `an array of (${types.join(", ")})`, values);
  }
  return types.flatMap((type, at) => encode(what, type, values[at], texts));
}

/** A list's elements, from their fields one after another. */
export function elementsOf<Fields extends readonly Type[]>(fields: Fields, values: Value[]): Values<Fields>[] {
  const element = (at: number): Value[] => values.slice(at * fields.length, (at + 1) * fields.length);
  return Array.from({ length: values.length / fields.length }, (_, at) => element(at) as Values<Fields>);
}
