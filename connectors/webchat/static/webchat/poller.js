// Decides when to look for news: often while an answer is on its way, and less the longer nothing happens.

const QUICKEST_MS = 700;
const SLOWEST_MS = { awaitingBot: 2000, withPerson: 5000, idle: 20_000, hidden: 60_000, failing: 30_000 };

export class Poller {
  #look;
  #pace;
  #timer;
  #lastActivity = Date.now();
  #notBefore = 0;
  #failures = 0;
  #isLooking = false;
  #looksAgain = false;

  /** `look` resolves to whether anything changed; `pace` names an entry of SLOWEST_MS. */
  constructor({ look, pace }) {
    this.#look = look;
    this.#pace = pace;
  }

  get failures() {
    return this.#failures;
  }

  wake() {
    this.#lastActivity = Date.now();
    if (this.#isLooking) this.#looksAgain = true;
    else this.#schedule(0);
  }

  async #run() {
    this.#isLooking = true;
    this.#looksAgain = false;
    try {
      if (await this.#look()) this.#lastActivity = Date.now();
      this.#failures = 0;
    } catch (problem) {
      this.#failures += 1;
      this.#notBefore = Date.now() + (problem.retryAfterMs ?? 0);
    }
    this.#isLooking = false;
    this.#schedule(this.#looksAgain ? 0 : this.#pause());
  }

  #pause() {
    if (this.#failures) return Math.min(1000 * 2 ** (this.#failures - 1), SLOWEST_MS.failing);
    const pace = this.#pace();
    const quietMs = Date.now() - this.#lastActivity;
    const pause = pace === "awaitingBot" ? quietMs / 10 : 1500 + quietMs / (pace === "hidden" ? 2 : 6);
    return Math.min(Math.max(pause, QUICKEST_MS), SLOWEST_MS[pace]);
  }

  #schedule(pause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#run(), Math.max(pause, this.#notBefore - Date.now()));
  }
}
