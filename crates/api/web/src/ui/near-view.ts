/** An attachment that calls `action` when its element comes near the screen. */
export function nearView(action: () => void) {
  return (element: Element) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && action(),
      // Where this is unknown, the action waits until the element is on screen.
      { scrollMargin: '800px' } as IntersectionObserverInit,
    );
    observer.observe(element);
    return () => observer.disconnect();
  };
}
