// The sound of a customer who starts waiting. Of several tabs, the first that the browser lets play makes it.
"use strict";

const chime = (() => {
  const MUTED = "roteiro.chime.muted";
  const HEARD = "roteiro.chime.heard";
  const OPENED = "roteiro.chime.opened";
  const NOTES = [[880, 0], [1175, 0.18]]; // Hertz, and seconds from the start.
  let audio;

  // Browsers keep a page silent until it has been touched, and `resume` then never settles.
  async function mayPlay() {
    audio ??= new AudioContext();
    await Promise.race([audio.resume(), new Promise((resolve) => setTimeout(resolve, 500))]);
    return audio.state === "running";
  }

  function play() {
    for (const [frequency, delay] of NOTES) {
      const start = audio.currentTime + delay;
      const tone = new OscillatorNode(audio, { frequency });
      const volume = new GainNode(audio, { gain: 0.3 });
      volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 0.6);
      tone.connect(volume).connect(audio.destination);
      tone.start(start);
      tone.stop(start + 0.6);
    }
  }

  // `latest` is when the newest wait began, by the server's clock. A count would miss one leaving as another comes.
  async function ringIfNew(latest) {
    const isNew = () => latest > Math.max(localStorage.getItem(HEARD), sessionStorage.getItem(OPENED));
    if (!isNew() || localStorage.getItem(MUTED) || !(await mayPlay())) return;
    const ring = () => {
      if (!isNew()) return;
      localStorage.setItem(HEARD, latest);
      play();
    };
    if (navigator.locks) await navigator.locks.request(HEARD, ring);
    else ring();
  }

  document.addEventListener("DOMContentLoaded", () => {
    const now = document.getElementById("push-settings")?.dataset.now;
    if (!now) return;
    if (!sessionStorage.getItem(OPENED)) sessionStorage.setItem(OPENED, now);
    // Safari lets sound start only during a touch.
    if ("GestureEvent" in window) addEventListener("click", () => localStorage.getItem(MUTED) || mayPlay());
    const box = document.getElementById("chime-switch");
    if (!box) return;
    box.checked = !localStorage.getItem(MUTED);
    box.addEventListener("change", async () => {
      if (!box.checked) return localStorage.setItem(MUTED, "yes");
      localStorage.removeItem(MUTED);
      if (await mayPlay()) play();
    });
  });

  return { ringIfNew };
})();
