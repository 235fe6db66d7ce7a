// Many jobs that wait for slots on one session cluster.
import { Kubernetes } from "../../../sdk/clients/kubernetes";
import { Observer } from "../../../sdk/status/observer";
import { recentAnswer } from "../../../sdk/status/recentAnswers";
import { PATIENCE_MS } from "../support/eventually";
import { answer, useApiServer } from "../support/fakeApiServer";
import { exception, job, jobManagerWith, NOW, pod } from "../support/liveObjects";
import { goal } from "../support/observations";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();
const UNPLACED = { running: 0, scheduled: 2 };

describe("jobs that wait for slots", () => {
  let jobs, observers, asked;
  const observe = (index, mayLag = true) => observers[index].observe({ jobId: jobs[index].jid, mayLag });
  const observeAll = (mayLag = true) => Promise.all(observers.map((_, index) => observe(index, mayLag)));
  const listsAsked = () => asked.filter((url) => url === "/jobs/overview").length;

  /** Returns once each job has been seen for the first time, which is never shared. */
  async function waitOnOneCluster(count, more = {}) {
    const kubernetes = new Kubernetes({ kubeconfig: api().kubeconfig() });
    asked = [];
    jobs = Array.from({ length: count }, (_, index) =>
      job({ jid: String(index).padStart(32, "0"), name: `job${index}`, tasks: UNPLACED, ...more }),
    );
    api().put(pod("shared"), pod("shared", "taskmanager", { phase: "Pending", conditions: [] }));
    api().listeners.set("shared-jobmanager", (request, response) => {
      asked.push(request.url);
      if (request.url.endsWith("/plan")) return answer(response, 200, { plan: { type: "STREAMING" } });
      return jobManagerWith(jobs)(request, response);
    });
    observers = jobs.map(
      ({ name }) => new Observer(kubernetes, goal({ kind: "sessionJob", name, cluster: "shared" }).target),
    );
    await observeAll();
    [asked, api().requests] = [[], []];
  }
  afterEach(() => observers.forEach((one) => one.close()));

  test.each([1, 20])("cost the same few requests a second when there are %i", async (count) => {
    await waitOnOneCluster(count);
    const began = Date.now();
    const keepObserving = async (_, index) => {
      while (Date.now() - began < 3000) await observe(index);
    };
    await Promise.all(observers.map(keepObserving));
    const seconds = Math.ceil((Date.now() - began) / 1000);
    expect(new Set(asked)).toEqual(new Set(["/jobs/overview", "/overview"]));
    expect(listsAsked()).toBeLessThanOrEqual(seconds);
    // The list of jobs, the cluster's overview, and now and then the JobManager's log.
    expect(api().requests.length).toBeLessThanOrEqual(3 * seconds);
  });

  const exceptions = [exception("java.lang.Error: no")];

  test.each([
    ["is cancelled", { state: "CANCELED" }, { job: { state: "CANCELED" } }],
    ["fails", { state: "FAILED", exceptions }, { job: { state: "FAILED" }, exceptions }],
    ["fails and waits again", { "last-modification": NOW - 6000, exceptions }, { exceptions }],
    ["gets its slots", { tasks: { total: 2, running: 2 } }, { job: { tasks: { running: 2 } } }],
  ])("show within two seconds that one of them %s", async (_, change, view) => {
    await waitOnOneCluster(20);
    // An answer has just been shared, which is the worst moment.
    await observeAll();
    Object.assign(jobs[19], change);
    const deadline = Date.now() + 2000;
    let last;
    // What counts is when it asked, so that a busy machine cannot fail this.
    for (let isLast = false; !isLast;) {
      isLast = Date.now() >= deadline - 500;
      last = await observeAll();
    }
    expect(last[19].flink).toMatchObject(view);
    expect(last[18].flink).toMatchObject({ job: { state: "RUNNING", tasks: UNPLACED }, exceptions: [] });
  });

  test("go on being asked about when the one that asked has left", async () => {
    await waitOnOneCluster(2);
    await observe(0);
    observers[0].close();
    jobs[1].state = "CANCELED";
    let state;
    while (state !== "CANCELED") state = (await observe(1)).flink.job.state;
    expect(listsAsked()).toBe(2);
  });

  test("are always asked about for a caller that acts on the answer", async () => {
    await waitOnOneCluster(3);
    await observeAll();
    for (const index of jobs.keys()) {
      asked = [];
      await observe(index, false);
      jobs[index].state = "CANCELED";
      expect((await observe(index, false)).flink.job.state).toBe("CANCELED");
      expect(listsAsked()).toBe(2);
    }
  });

  test.each([
    ["is restoring its state", { state: "INITIALIZING" }],
    ["has ended", { state: "FAILED" }],
    ["has a slot for one task", { tasks: { running: 0, scheduled: 1 } }],
    ["has only just begun to wait, as Flink's cache may hide why", { "last-modification": NOW - 1000 }],
    ["runs", { tasks: {} }],
  ])("do not include one that %s", async (_, more) => {
    await waitOnOneCluster(1, more);
    for (let count = 0; count < 3; count++) await observe(0);
    expect(listsAsked()).toBe(3);
  });

  test("do not include one that main() has not submitted", async () => {
    await waitOnOneCluster(1);
    await observers[0].observe({ jobId: "other" });
    asked = [];
    for (let count = 0; count < 3; count++) await observers[0].observe({ jobId: "other", mayLag: true });
    expect(listsAsked()).toBe(3);
  });
});

test("an answer is shared by name and by cluster, until it is too old", async () => {
  const [one, other] = [{ patient: {} }, { patient: {} }];
  const now = jest.spyOn(Date, "now");
  let requests = 0;
  const askAt = (time, kubernetes, name) => {
    now.mockReturnValue(time);
    return recentAnswer(kubernetes, name, 1000, async () => ++requests);
  };
  const answers = [
    askAt(0, one, "a"),
    askAt(999, one, "a"),
    askAt(999, one, "b"),
    askAt(999, other, "a"),
    askAt(1000, one, "a"),
  ];
  now.mockRestore();
  expect(await Promise.all(answers)).toEqual([1, 1, 2, 3, 4]);
});
