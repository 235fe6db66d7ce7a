import { formatFault, type Fault } from "./condition";

/** An error whose message is written for the user, and which is shown without a stack trace. */
export class Failure extends Error {
  constructor(fault: Omit<Fault, "code" | "graceMs">) {
    super(formatFault(fault));
  }
}

/** A failure that comes before anything has been stopped. */
export function checkFailure(fault: Omit<Fault, "code" | "graceMs">): Failure {
  return new Failure({ ...fault, next: `${fault.next} Nothing has been stopped.` });
}
