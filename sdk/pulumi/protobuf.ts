// Reads and writes messages with Pulumi's own protobuf library.
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import { fromPulumi } from "./packages";

type Struct = ReturnType<RegisterResourceRequest["getObject"]>;

interface Protobuf {
  BinaryReader: new (bytes: Uint8Array) => {
    nextField(): boolean;
    getFieldNumber(): number;
    readBytes(): Uint8Array;
    skipField(): void;
  };
  BinaryWriter: new () => { writeBytes(field: number, bytes?: Uint8Array): void; getResultBuffer(): Uint8Array };
}

export function structOf(props: object): Struct {
  type Module = { Struct: { fromJavaScript(value: object): Struct } };
  return fromPulumi<Module>("google-protobuf/google/protobuf/struct_pb").Struct.fromJavaScript(props);
}

/** The bytes of a message's texts and inner messages with these numbers, which are not decoded. */
export function fieldsIn(message: Uint8Array, numbers: number[]): (Uint8Array | undefined)[] {
  const reader = new (fromPulumi<Protobuf>("google-protobuf").BinaryReader)(message);
  const fields = new Map<number, Uint8Array>();
  while (reader.nextField()) {
    if (numbers.includes(reader.getFieldNumber())) fields.set(reader.getFieldNumber(), reader.readBytes());
    else reader.skipField();
  }
  return numbers.map((number) => fields.get(number));
}

/** A message whose fields are these, numbered from 1. */
export function messageWith(fields: (Uint8Array | undefined)[]): Uint8Array {
  const writer = new (fromPulumi<Protobuf>("google-protobuf").BinaryWriter)();
  for (const [index, bytes] of fields.entries()) writer.writeBytes(index + 1, bytes);
  return writer.getResultBuffer();
}
