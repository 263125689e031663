// A thread that goes on telling what the child has spent, even while a parser loops.
import process from "node:process";

setInterval(() => {
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ cpu: (user + system) / 1e6, rss: Deno.memoryUsage().rss }));
}, 250);
