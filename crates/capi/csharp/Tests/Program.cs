// `check` with the two packs of tests/misuse.c; `names` with one of awkward.json; or `drill` and its arguments.

using System.IO;
using Etho;

using var pack = new Pack(File.ReadAllBytes(args[1]));
switch (args[0])
{
    case "check": Checks.Run(pack, new Pack(File.ReadAllBytes(args[2]))); break;
    case "names": _ = new NamesWhile1Ue9(new Crowd(pack)).ActionReturn; break;
    default: Drill.Run(pack, args[2] == "boss", args[3] == "resume", args[4]); break;
}
