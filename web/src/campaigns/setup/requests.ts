/** Uploading, and waiting for the jobs that read tasks. */
import { api, ApiError, data, pause, refusal, type Schema } from "../../lib/api";
import { t } from "../../lib/messages";

const MAX_BYTES = 2 ** 30;
export const PLACES =
  ".csv,.tsv,.txt,.xlsx,.gpkg,.geojson,.json,.kml,.kmz,.zip,.shp,.shx,.dbf,.prj,.cpg";
export const PICTURES = ".jpg,.jpeg,.png,.webp,.bmp,.gif,.avif,.tif,.tiff";

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [new File([file], entry.fullPath.slice(1), { type: file.type })];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[][]];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const some = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!some.length) return files.flat();
    files.push(...(await Promise.all(some.map(filesIn))));
  }
}

/** The files that were dropped, with those in folders, named by their paths. */
export async function dropped({ items, files }: DataTransfer): Promise<File[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...files];
  return (await Promise.all(entries.map(filesIn))).flat();
}

/** `fetch` cannot tell how far an upload has come. */
export function upload(files: File[], progress?: (share: number) => void) {
  return new Promise<Schema["Uploaded"]>((resolve, reject) => {
    if (files.reduce((bytes, file) => bytes + file.size, 0) > MAX_BYTES)
      return reject(new ApiError(t("setup.file.large")));
    const [form, request] = [new FormData(), new XMLHttpRequest()];
    for (const file of files) form.append("files", file, file.webkitRelativePath || file.name);
    request.upload.onprogress = ({ loaded, total }) => progress?.(loaded / total);
    request.onerror = () => reject(new ApiError(t("error.offline")));
    request.onload = async () => {
      const { status, responseText } = request;
      if (status === 200) resolve(JSON.parse(responseText));
      else reject(await refusal(new Response(responseText, { status })));
    };
    request.open("POST", "/api/campaigns/uploads");
    request.send(form);
  });
}

/** Return a job's outcome, or null if it was cancelled. Its failure is thrown, for a form to show. */
export async function outcomeOf(job: Schema["Job"], show: (job?: Schema["Job"]) => void) {
  try {
    while (job.state === "running") {
      show(job);
      await pause(150);
      job = (await data(api.GET("/api/jobs"))).find(({ id }) => id === job.id) ?? job;
    }
  } finally {
    show();
  }
  if (job.state === "failed") throw new ApiError(job.outcome!.message!);
  return job.state === "done" ? job.outcome! : null;
}
