// `check`, `names` or `bench` with a pack of soldier.ron, awkward.json or combat.ron; or `drill` and its arguments.

using System.IO;
using Etho;

using var pack = new Pack(File.ReadAllBytes(args[1]));
switch (args[0])
{
    case "check": Checks.Run(pack); break;
    case "names": _ = new NamesWhile1Ue9(new Crowd(pack)).ActionReturn; break;
    case "bench": Bench.Run(pack); break;
    default: Drill.Run(pack, args[2] == "boss", args[3] == "resume", args[4]); break;
}
