// A session cluster may get a hundred new jobs in one run, and has no room for a pod that searches for each.
import type { Search } from "../render/searchPod";
import type { SearchResult } from "./search";

/** Runs one search at a time. Those that wait are first tried as one, as new jobs mostly have no state. */
export class SearchQueue {
  private tail: Promise<unknown> = Promise.resolve();
  private waiting?: { searches: Search[]; result: Promise<SearchResult> };

  async search(search: Search, run: (search: Search) => Promise<SearchResult>): Promise<SearchResult> {
    const inTurn = (next: () => Search): Promise<SearchResult> => {
      const result = this.tail.then(() => run(next()));
      this.tail = result.catch(() => undefined);
      return result;
    };
    if (search.paths.length > 0 || search.files?.length || search.create) return inTurn(() => search);

    const searches = this.waiting?.searches ?? [];
    searches.push(search);
    this.waiting ??= {
      searches,
      result: inTurn(() => {
        this.waiting = undefined;
        return { folders: searches.flatMap(({ folders }) => folders), paths: [] };
      }),
    };
    const result = await this.waiting.result;
    const answersAll = searches.length === 1 || ("found" in result && !result.found.newest);
    return answersAll ? result : inTurn(() => search);
  }
}
