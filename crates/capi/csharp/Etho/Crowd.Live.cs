// Reloading, saving and loading a crowd.

using System;
using static Etho.Native;

namespace Etho
{
    public sealed unsafe partial class Crowd
    {
        /// <summary>Takes a new pack and keeps what still has a meaning. Returns a report of what was kept and reset.</summary>
        public string Reload(Pack pack)
        {
            (ulong id, ulong next) = (Id, pack.Id);
            Callbacks.Leave(Callbacks.Enter(Game), etho_crowd_reload(id, next, out EthoBytes report));
            GC.KeepAlive(pack);
            return Lent(0, report);
        }

        public byte[] Save() => Copy(etho_crowd_save(Id, out EthoBytes save), save);

        public byte[] Save(Agent agent) => Copy(etho_crowd_save_agent(Id, agent.Id, out EthoBytes save), save);

        private byte[] Copy(int result, EthoBytes bytes) =>
            Done(result, result == 0 ? new ReadOnlySpan<byte>(bytes.data, (int)bytes.size).ToArray() : Array.Empty<byte>());

        /// <summary>Replaces all agents with a saved crowd's, whose handles are valid again. Returns a report.</summary>
        /// <param name="remap">Gives the present entity for each saved one.</param>
        /// <param name="shiftTime">
        /// Microseconds to add to every saved time. If the next tick is still earlier than the save's clock, the saved
        /// times shift so that none has passed.
        /// </param>
        public string Load(ReadOnlySpan<byte> save, Func<Entity, Entity>? remap = null, long shiftTime = 0)
        {
            fixed (byte* bytes = save)
            {
                (ulong id, IntPtr callback) = (Id, remap is null ? IntPtr.Zero : Callbacks.Remap);
                Callbacks.Leave(Callbacks.Enter(Game, remap), etho_crowd_load_shifted(id, bytes, (nuint)save.Length, shiftTime, callback, default, out EthoBytes report));
                return Lent(0, report);
            }
        }

        /// <summary>Adds a saved agent. The options are those of <see cref="Load"/>.</summary>
        public Agent LoadAgent(ReadOnlySpan<byte> save, Func<Entity, Entity>? remap = null, long shiftTime = 0)
        {
            fixed (byte* bytes = save)
            {
                (ulong id, IntPtr callback) = (Id, remap is null ? IntPtr.Zero : Callbacks.Remap);
                Callbacks.Leave(Callbacks.Enter(Game, remap), etho_crowd_load_agent_shifted(id, bytes, (nuint)save.Length, shiftTime, callback, default, out ulong agent));
                return Done(0, new Agent(agent));
            }
        }

        /// <summary>All the actions that are running, for the game to take up again after a load.</summary>
        public Running[] RunningActions()
        {
            Check(etho_crowd_running(Id, out Running* actions, out nuint count));
            return Done(0, new ReadOnlySpan<Running>(actions, (int)count).ToArray());
        }
    }
}
