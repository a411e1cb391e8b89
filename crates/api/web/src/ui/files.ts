/** Has the browser download `bytes` under this name. */
export function saveFile(bytes: Blob, name: string) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(bytes);
  link.download = name;
  link.click();
  // Safari reads the address after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The options of a request whose body is a file. */
export function asBody(file: File) {
  return {
    headers: { 'Content-Type': 'application/octet-stream' },
    // The generated types have no way to say that a body is a file.
    body: file as never,
    bodySerializer: () => file,
  };
}

/** A path as it was typed or pasted. Windows' "Copy as path" puts quotes around it. */
export const typedPath = (text: string) => text.trim().replace(/^"(.+)"$/, '$1');
