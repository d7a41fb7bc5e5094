// A phone's photo is often past the server's limits, which keeps only a smaller copy anyway.

const LARGEST_BYTES = 4 * 2 ** 20;
const PIXELS = 5_000_000;

/** The file itself if it is small, or if only the server can say what is wrong with it. */
export async function shrunk(file) {
  const image = file.size > LARGEST_BYTES && (await createImageBitmap(file).catch(() => null));
  if (!image) return file;
  const scale = Math.min(1, Math.sqrt(PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(
    Math.ceil(image.width * scale),
    Math.ceil(image.height * scale),
  );
  const pen = canvas.getContext("2d");
  Object.assign(pen, { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
