// The functions of etho.h. A handle there is a struct of one integer, which every supported ABI passes as that integer.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Etho
{
    internal static unsafe class Native
    {
        // iOS and WebGL builds of Unity link the static library into the player.
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "etho_c";
#endif
        private const CallingConvention C = CallingConvention.Cdecl;

        [UnmanagedFunctionPointer(C)] internal delegate void BatchCallback(IntPtr user, RawBatch* batch);
        [UnmanagedFunctionPointer(C)] internal delegate void FaultCallback(IntPtr user, ulong agent, byte* message);
        [UnmanagedFunctionPointer(C)] internal delegate ulong RemapCallback(IntPtr user, ulong entity);

#pragma warning disable CS0649 // The library writes these.
        internal struct Bytes { public byte* Data; public nuint Size; }
        internal struct RawBatch { public uint Call, Behavior; public nuint Count; public int* Indices; }
#pragma warning restore CS0649
        internal struct Game { public IntPtr User, Start, Update, Abort, Command, Query, Fault; }
        internal struct RawParam { public uint Key; public Value* Values; public nuint Count; }
        internal struct Spawn { public ulong Entity, Phase, Seed; public byte HasSeed; public RawParam* Params; public nuint Count; }

        internal static void Check(int result)
        {
            if (result != 0) throw new EthoException((ErrorCode)result, String(etho_last_error()));
        }

        internal static string String(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        internal static string String(Bytes text) => Encoding.UTF8.GetString(text.Data, (int)text.Size);

        internal static byte[] Utf8(string text) =>
            text.Contains('\0') ? throw new ArgumentException("a name cannot hold a zero character") : Encoding.UTF8.GetBytes(text + "\0");

        [DllImport(Library, CallingConvention = C)]
        internal static extern byte* etho_last_error();
        [DllImport(Library, CallingConvention = C)]
        internal static extern uint etho_agent_index(ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_pack_load(byte* bytes, nuint size, out ulong pack);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_pack_free(ulong pack);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_new(ulong pack, ulong seed, uint flags, out ulong crowd);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_free(ulong crowd);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_game(ulong crowd, Game* game);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_tick(ulong crowd, ulong now);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_last_tick(ulong crowd, out TickCounts tick);
        [DllImport(Library, CallingConvention = C)]
        internal static extern byte etho_fault_is_first();
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_budget(ulong crowd, ulong thinks);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_spread_planning(ulong crowd, uint perTick, uint atOnce);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_take_orders(ulong crowd, out Order* orders, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_report(ulong crowd, ulong ticket, Status result);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_state_hash(ulong crowd, out ulong hash);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_behavior(ulong crowd, byte[] name, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_key(ulong crowd, byte[] name, Kind kind, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_list(ulong crowd, byte[] name, Kind[] kinds, nuint count, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_action(ulong crowd, byte[] name, Kind[] kinds, nuint count, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_command(ulong crowd, byte[] name, Kind[] kinds, nuint count, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_query(ulong crowd, byte[] name, Kind[] kinds, nuint count, Kind result, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_event(ulong crowd, byte[] name, Kind[] kinds, nuint count, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_offer_action(ulong crowd, byte[] name, Kind[] kinds, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_offer_command(ulong crowd, byte[] name, Kind[] kinds, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_offer_query(ulong crowd, byte[] name, Kind[] kinds, nuint count, Kind result);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_check_bindings(ulong crowd);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_manifest(ulong crowd, out Bytes json);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_text(ulong crowd, byte[] text, out uint handle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_text_of(ulong crowd, uint text, out Bytes content);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_spawn(ulong crowd, uint behavior, Spawn* spawn, out ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_despawn(ulong crowd, ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_slots(ulong crowd, uint behavior, out nuint slots);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_get(ulong crowd, ulong agent, uint key, Value* value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set(ulong crowd, ulong agent, uint key, Value* value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_list(ulong crowd, ulong agent, uint list, Value* values, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_get_list(ulong crowd, ulong agent, uint list, out Value* values, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_column(ulong crowd, uint behavior, uint key, nuint first, Kind kind, void* values, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_send(ulong crowd, ulong agent, uint sent, Value* values, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_result(ulong crowd, ulong agent, out Status result);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_new_squad(ulong crowd, out ulong squad);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_disband(ulong crowd, ulong squad);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_join(ulong crowd, ulong agent, ulong squad);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_leave(ulong crowd, ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_members(ulong crowd, ulong squad, out Agent* agents, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_squad_of(ulong crowd, ulong agent, out ulong squad);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_think_every(ulong crowd, ulong agent, ulong microseconds);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_set_priority(ulong crowd, ulong agent, sbyte priority);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_sleep(ulong crowd, ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_wake(ulong crowd, ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_nudge(ulong crowd, ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_reload(ulong crowd, ulong pack, out Bytes report);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_save(ulong crowd, out Bytes save);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_save_agent(ulong crowd, ulong agent, out Bytes save);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_load_shifted(ulong crowd, byte* bytes, nuint size, long shift, IntPtr remap, IntPtr user, out Bytes report);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_load_agent_shifted(ulong crowd, byte* bytes, nuint size, long shift, IntPtr remap, IntPtr user, out ulong agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_crowd_running(ulong crowd, out Running* actions, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_agents(RawBatch* batch, Agent* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_entities(RawBatch* batch, Entity* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_arguments(RawBatch* batch, nuint position, Kind kind, void* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_answer(RawBatch* batch, nuint row, Status status);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_answer_all(RawBatch* batch, Status status);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_answer_each(RawBatch* batch, Status* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_reply(RawBatch* batch, Kind kind, void* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_get(RawBatch* batch, nuint row, uint key, Value* value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_set(RawBatch* batch, nuint row, uint key, Value* value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_output(RawBatch* batch, nuint position, out uint key);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_set_tag(RawBatch* batch, nuint row, ulong tag);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_tags(RawBatch* batch, ulong* values);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_send(RawBatch* batch, nuint row, ulong to, uint sent, Value* values, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern int etho_batch_text_of(RawBatch* batch, uint text, out Bytes content);
    }
}
