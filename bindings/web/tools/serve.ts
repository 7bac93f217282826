// usage: node serve.ts PORT
import { serve, site } from "./browser.ts";

const { url } = await serve(site, Number(process.argv[2]));
console.log(`The demo page is at ${url} until you press Ctrl+C.`);
