/** The engine starts a provider's process with its own address among the arguments. */
export function engineAddress(): string | undefined {
  return process.argv.slice(2).find((argument) => /^[\w.]+:\d+$/.test(argument));
}
