/** An attachment for an image or a player: removing the element alone lets its request run on. */
export function dropRequest(element: HTMLImageElement | HTMLMediaElement) {
  return () => {
    element.removeAttribute('src');
    if (element instanceof HTMLMediaElement) element.load();
  };
}
