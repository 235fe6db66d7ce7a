// Reads a record's ownership.
import type { Adoption, Owner, RolloutRecord } from "./record";

/** The children of a component that act on its record when they are deleted. */
export type Child = keyof Owner["resourceIds"];

export function ownerOf(record: RolloutRecord | undefined): Owner | undefined {
  return record?.ownership.status === "released" ? undefined : record?.ownership.owner;
}

export function isOwnedBy(record: RolloutRecord | undefined, urn: string): boolean {
  return ownerOf(record)?.urn === urn;
}

/** Whether the owner's job lives under this name. */
export function isActive(record: RolloutRecord | undefined): boolean {
  return record?.ownership.status === "active";
}

export function adoptionOf(record: RolloutRecord | undefined): Adoption | undefined {
  return record?.ownership.status === "released" ? undefined : record?.ownership.adoption;
}

/** Whether this Pulumi resource may delete the job. A record that was made again names none, and then its owner's may. */
export function mayDelete(record: RolloutRecord, urn: string, child: Child, id: string): boolean {
  const recordedId = ownerOf(record)?.resourceIds[child];
  return recordedId === undefined ? isOwnedBy(record, urn) : recordedId === id;
}

const stackOf = (urn: string): string => urn.split("::").slice(0, 2).join("::");

export function isSameStack(a: string | undefined, b: string): boolean {
  return a !== undefined && stackOf(a) === stackOf(b);
}
