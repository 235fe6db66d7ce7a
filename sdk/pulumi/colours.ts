/** Pulumi reads "<{%" as the start of a colour. */
export function escapeColours(text: string): string {
  return text.replaceAll("<{%", "<{ %");
}
