export interface Point {
  x: number;
  y: number;
}

export interface Drag {
  move?: (point: Point) => void;
  drop?: (point: Point) => void;
  /** Instead of the others, if the pointer hardly moved. */
  click?: () => void;
}

const CLICK_PIXELS = 3;

export function pointIn(target: Element, event: MouseEvent): Point {
  const box = target.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

export function onDrag(target: HTMLElement, begin: (start: Point, event: PointerEvent) => Drag) {
  target.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const drag = begin(pointIn(target, down), down);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let moved = false;

    const move = (event: PointerEvent) => {
      moved ||=
        Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_PIXELS;
      if (moved) drag.move?.(pointIn(target, event));
    };
    const release = (event: PointerEvent) => {
      if (moved) drag.drop?.(pointIn(target, event));
      else drag.click?.();
    };
    target.setPointerCapture(down.pointerId);
    target.addEventListener("pointermove", move, options);
    target.addEventListener("pointerup", release, options);
    target.addEventListener("lostpointercapture", () => listening.abort(), options);
  });
}
