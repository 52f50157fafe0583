/** Gamepads have no events for their sticks, so they are polled: often only while one is there. */

const DEAD_ZONE = 0.15;

/** Gentle near the centre, for fine aim. @param {number} axis */
function eased(axis) {
  const beyond = Math.max(0, Math.abs(axis) - DEAD_ZONE) / (1 - DEAD_ZONE);
  return Math.sign(axis) * beyond * beyond;
}

/**
 * @param {(right: number, up: number) => void} onStick The left stick's tilt times the seconds held.
 * @param {(() => void)[]} onPress Called as A goes down, as B does, and so on.
 */
export function watchGamepads(onStick, ...onPress) {
  let wasDown = onPress.map(() => false);
  let last = performance.now();
  const poll = () => {
    const pads = [...(navigator.getGamepads?.() ?? [])].filter((pad) => pad !== null);
    const now = performance.now();
    const seconds = Math.min((now - last) / 1000, 0.05);
    const down = onPress.map((_, button) => pads.some((pad) => pad.buttons[button]?.pressed));
    if (!document.hidden && !document.querySelector("dialog[open]")) {
      for (const pad of pads) {
        const right = eased(pad.axes[0] ?? 0);
        const up = -eased(pad.axes[1] ?? 0);
        if (right || up) onStick(right * seconds, up * seconds);
      }
      onPress.forEach((act, button) => down[button] && !wasDown[button] && act());
    }
    wasDown = down;
    last = now;
    setTimeout(poll, pads.length ? 16 : 250);
  };
  poll();
}
