// `check PACK` with a pack of soldier.ron, `bench PACK` with one of combat.ron, or `drill` and the drill's arguments.

using System.IO;
using Etho;

using var pack = new Pack(File.ReadAllBytes(args[1]));
switch (args[0])
{
    case "check": Checks.Run(pack); break;
    case "bench": Bench.Run(pack); break;
    default: Drill.Run(pack, args[2] == "boss", args[3] == "resume", args[4]); break;
}
