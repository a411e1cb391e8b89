import { Turns } from './turns';

// A browser opens six connections to a server. The event stream holds one, and one stays free so
// that a search never waits behind previews that are still being made.
const turns = new Turns(4);

/** An attachment that gives an image its address in turn, those on screen first. */
export function loadPreview(url: string) {
  return (image: HTMLImageElement) => {
    const end = turns.take(
      () => {
        image.src = url;
        // One that is in the browser's memory needs no connection.
        if (image.complete) end();
        else image.onload = image.onerror = end;
      },
      () => {
        const { top, bottom } = image.getBoundingClientRect();
        return bottom > 0 && top < innerHeight;
      },
    );
    return end;
  };
}
