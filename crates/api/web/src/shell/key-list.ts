/** For each place, what can be done there and by which keys. */
export const KEYS = {
  Marking: {
    Rate: ['1–5'],
    'Clear the rating': ['0'],
    Favourite: ['P'],
    Tag: ['T'],
    Undo: ['Ctrl+Z', '⌘Z'],
  },
  Cards: {
    Move: ['←', '→', '↑', '↓', 'PgUp', 'PgDn'],
    'First, last': ['Home', 'End'],
    'Open the viewer': ['Enter'],
    Undo: ['Z'],
  },
  Search: {
    'Go to the search field': ['/'],
    'Go to the cards': ['↓'],
    'Clear the search': ['Esc'],
  },
  Folders: { Move: ['↑', '↓'], 'Close, open': ['←', '→'], Choose: ['Enter'] },
  Queue: {
    Move: ['↑', '↓', 'K', 'J'],
    'Choose that candidate': ['1–9'],
    'Leave unresolved': ['U'],
    'Apply to all': ['A'],
    'Open the viewer': ['Enter'],
    'Undo the decision': ['Z'],
  },
  Viewer: {
    'Previous, next': ['←', '→'],
    Zoom: ['+', '-'],
    'Fit, or look closer': ['Z'],
    Rotate: ['R'],
    'Flip horizontally, vertically': ['H', 'V'],
    Slideshow: ['S'],
    'Full screen': ['F'],
    Details: ['I'],
    Close: ['Esc'],
  },
  Clips: {
    'Play or pause': ['Space', 'K'],
    'Back, forward': [',', '.'],
    'Autoplay, mute, loop': ['A', 'M', 'L'],
  },
} satisfies Record<string, Record<string, string[]>>;
