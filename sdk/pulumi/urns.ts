// A URN is urn:pulumi:stack::project::parent types$type::name, and only the name can hold "::".
export function typeIn(urn: string): string {
  return urn.split("::")[2]?.split("$").at(-1) ?? "";
}
