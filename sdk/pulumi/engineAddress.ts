/** The engine starts a provider's process with its own address as the last argument. */
export function engineAddress(): string | undefined {
  return process.argv.slice(2).findLast((argument) => /^[\w.]+:\d+$/.test(argument));
}
