// Compares an argument's type with what its schema takes. The result is a union of sentences, or `never` if they agree.
import type { asset, OutputInstance, Resource } from "@pulumi/pulumi";

/** Fields whose values are not compared. Their names and whether they are optional still are. */
type Uncompared =
  // Any value, of which the schema gets a fingerprint.
  | "restartOn"
  // The schema gets it flattened, and takes what it takes in `env`.
  | "flinkConfiguration"
  // The schema makes text of any scalar here, where the types offer only those that make sense.
  | "restore.id"
  | `${string}.resources.${"requests" | "limits"}.*`
  // These are Kubernetes' types, which the API server checks.
  | `${string}podTemplate.${"metadata" | "spec"}`;

/** Components resolve Inputs, and replace a resource by a reference to it. */
type Resolved<T> = Exclude<T, Promise<unknown> | OutputInstance<unknown> | Resource | undefined>;

/** A `FileAsset`, and the digest that a component makes of a file, both stand for its path. */
type FileAsPath<T> = T extends asset.FileAsset ? string : "sha256" extends KeysOf<T> ? string : T;

type Plain<T> = FileAsPath<Resolved<T>>;

type KeysOf<T> = T extends unknown ? (string extends keyof T ? never : keyof T & string) : never;
type RequiredKeysOf<T> = { [K in KeysOf<T>]: T extends Record<K, unknown> ? K : never }[KeysOf<T>];
type FieldOf<T, K> = T extends unknown ? T[K & keyof T] : never;

// Each of these picks one sort of member from a union.
type Scalars<T> = Exclude<T, object>;
type Items<T> = T extends readonly (infer Item)[] ? Item : never;
type MapValues<T> = T extends object ? (string extends keyof T ? T[string & keyof T] : never) : never;
type Objects<T> = T extends readonly unknown[]
  ? never
  : T extends object
    ? string extends keyof T
      ? never
      : T
    : never;

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Join<Path extends string, Key extends string> = Path extends "" ? Key : `${Path}.${Key}`;

type FieldDrift<Type, Schema, Path extends string, Key extends string> = Key extends KeysOf<Type> & KeysOf<Schema>
  ? Same<Key & RequiredKeysOf<Type>, Key & RequiredKeysOf<Schema>> extends true
    ? Drift<FieldOf<Type, Key>, FieldOf<Schema, Key>, Join<Path, Key>>
    : `${Join<Path, Key>} is optional in only one of the type and the schema`
  : `${Join<Path, Key>} is missing from the ${Key extends KeysOf<Type> ? "schema" : "type"}`;

type PlainDrift<Type, Schema, Path extends string> =
  Same<Scalars<Type>, Scalars<Schema>> extends true
    ? | Drift<Items<Type>, Items<Schema>, `${Path}[]`>
      | Drift<MapValues<Type>, MapValues<Schema>, `${Path}.*`>
      | FieldDrift<Objects<Type>, Objects<Schema>, Path, KeysOf<Objects<Type | Schema>>>
    : `${Path} has another type in the schema`;

export type Drift<Type, Schema, Path extends string = ""> = Path extends Uncompared
  ? never
  : [Type | Schema] extends [never]
    ? never
    : PlainDrift<Plain<Type>, Plain<Schema>, Path>;

/** Does not compile if there is drift, and the error quotes it. */
export type None<Found extends never> = Found;
