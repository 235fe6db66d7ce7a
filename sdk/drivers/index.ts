import { traitsOf, type Traits } from "../machine/traits";
import { keyOf, type Target } from "../spec/types";
import type { Clients } from "../status/clients";
import { DeploymentDriver } from "./deploymentDriver";
import type { Driver } from "./driver";
import { FlinkDeploymentDriver } from "./flinkDeploymentDriver";
import { FlinkSessionJobDriver } from "./flinkSessionJobDriver";
import { SubmissionDriver } from "./submissionDriver";

const DRIVERS: Record<Traits["driver"], new (clients: Clients) => Driver> = {
  deployment: DeploymentDriver,
  submission: SubmissionDriver,
  flinkDeployment: FlinkDeploymentDriver,
  flinkSessionJob: FlinkSessionJobDriver,
};

/** One driver for each target, as an old launch may be of another kind than the new. */
export class Drivers {
  private readonly byTarget = new Map<string, Driver>();

  constructor(private readonly clients: Clients) {}

  of(target: Target): Driver {
    const driver = this.byTarget.get(keyOf(target)) ?? new DRIVERS[traitsOf({ target }).driver](this.clients);
    this.byTarget.set(keyOf(target), driver);
    return driver;
  }

  async close(): Promise<void> {
    for (const driver of this.byTarget.values()) await driver.close();
  }
}
