// The game's side: its callbacks, and the orders of a polled crowd.

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Etho
{
    /// <summary>
    /// What a crowd calls. Every start has exactly one end: an answer, or an abort. If a method throws, the tick is
    /// finished first, and the exception then comes out of the call that made it.
    /// </summary>
    public abstract class Game
    {
        /// <summary>An action starts. Without an answer it keeps running.</summary>
        public virtual void Start(Batch batch) { }

        /// <summary>A think has reached a running action again, with fresh arguments.</summary>
        public virtual void Update(Batch batch) { }

        /// <summary>A running action must stop. There are no arguments.</summary>
        public virtual void Abort(Batch batch) { }

        public virtual void Command(Batch batch) { }

        /// <summary>Without a reply, the answer is its type's zero.</summary>
        public virtual void Query(Batch batch) { }

        /// <summary>
        /// An agent has hit a cap and goes on. The message names the source line and the cause. By default the first
        /// fault of each kind goes to standard error, or in Unity to its console.
        /// </summary>
        public virtual void Fault(Agent agent, string message) => WarnIfFirst(message);

        internal static void WarnIfFirst(string message)
        {
            if (Native.etho_fault_is_first() == 0) return;
#if UNITY_5_3_OR_NEWER
            UnityEngine.Debug.LogWarning("etho: " + message);
#else
            Console.Error.WriteLine("etho: " + message);
#endif
        }
    }

    public enum OrderKind : uint { Start = 1, Update, Abort, Command }

#pragma warning disable CS0649 // The library writes these.
    /// <summary>One entry of a polled crowd's queue.</summary>
    public readonly unsafe struct Order
    {
        public readonly OrderKind Kind;
        public readonly Call Call;
        public readonly Agent Agent;
        public readonly Entity Entity;
        public readonly Ticket Ticket;
        private readonly Value* arguments;
        private readonly nuint count;

        /// <summary>Valid for as long as the span that this order came in.</summary>
        public ReadOnlySpan<Value> Arguments => new ReadOnlySpan<Value>(arguments, (int)count);
    }

    /// <summary>What a tick did.</summary>
    public readonly struct TickCounts
    {
        private readonly nuint thinks, putOff, faults;

        /// <summary>How many agents thought.</summary>
        public int Thinks => (int)thinks;

        /// <summary>How many were due and were put off by the budget.</summary>
        public int PutOff => (int)putOff;

        /// <summary>How many faults there have been since the tick before.</summary>
        public int Faults => (int)faults;
    }

    /// <summary>An action that an agent is running.</summary>
    public readonly struct Running
    {
        public readonly Agent Agent;
        public readonly Entity Entity;
        public readonly ulong Tag;
        public readonly Call Call;
    }
#pragma warning restore CS0649

    /// <summary>Takes the library's callbacks to the crowd whose call is in progress on this thread.</summary>
    internal static unsafe class Callbacks
    {
        /// <summary>Ahead-of-time compilers such as IL2CPP look for an attribute of this name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => _ = type;
        }

        internal struct Frame
        {
            public Game? Game;
            public Func<Entity, Entity>? Remap;
            public ExceptionDispatchInfo? Thrown;
        }

        [ThreadStatic] private static Frame current;

        // The library keeps pointers to these, so they must never be collected.
        private static readonly Native.EthoBatchCallback[] Batches = { OnStart, OnUpdate, OnAbort, OnCommand, OnQuery };
        private static readonly Native.EthoFaultCallback Faults = OnFault;
        private static readonly Native.EthoRemap Remaps = OnRemap;

        internal static readonly IntPtr Remap = Marshal.GetFunctionPointerForDelegate(Remaps);

        internal static Native.EthoGame Table()
        {
            IntPtr[] calls = Array.ConvertAll(Batches, Marshal.GetFunctionPointerForDelegate);
            IntPtr fault = Marshal.GetFunctionPointerForDelegate(Faults);
            return new Native.EthoGame { start = calls[0], update = calls[1], abort = calls[2], command = calls[3], query = calls[4], fault = fault };
        }

        /// <summary>Begins a call that may call back. A callback may itself use another crowd.</summary>
        internal static Frame Enter(Game? game, Func<Entity, Entity>? remap = null)
        {
            Frame outer = current;
            current = new Frame { Game = game, Remap = remap };
            return outer;
        }

        internal static void Leave(Frame outer, int result)
        {
            ExceptionDispatchInfo? thrown = current.Thrown;
            current = outer;
            thrown?.Throw();
            Native.Check(result);
        }

        private enum Phase { Start, Update, Abort, Command, Query }

        private static void Dispatch(Phase phase, Native.EthoBatch* raw)
        {
            try
            {
                Game? game = current.Game;
                var batch = new Batch(raw);
                switch (phase)
                {
                    case Phase.Start: game?.Start(batch); break;
                    case Phase.Update: game?.Update(batch); break;
                    case Phase.Abort: game?.Abort(batch); break;
                    case Phase.Command: game?.Command(batch); break;
                    default: game?.Query(batch); break;
                }
            }
            catch (Exception exception) { Keep(exception); }
        }

        private static void Keep(Exception exception) => current.Thrown ??= ExceptionDispatchInfo.Capture(exception);

        [MonoPInvokeCallback(typeof(Native.EthoBatchCallback))]
        private static void OnStart(void* user, Native.EthoBatch* batch) => Dispatch(Phase.Start, batch);

        [MonoPInvokeCallback(typeof(Native.EthoBatchCallback))]
        private static void OnUpdate(void* user, Native.EthoBatch* batch) => Dispatch(Phase.Update, batch);

        [MonoPInvokeCallback(typeof(Native.EthoBatchCallback))]
        private static void OnAbort(void* user, Native.EthoBatch* batch) => Dispatch(Phase.Abort, batch);

        [MonoPInvokeCallback(typeof(Native.EthoBatchCallback))]
        private static void OnCommand(void* user, Native.EthoBatch* batch) => Dispatch(Phase.Command, batch);

        [MonoPInvokeCallback(typeof(Native.EthoBatchCallback))]
        private static void OnQuery(void* user, Native.EthoBatch* batch) => Dispatch(Phase.Query, batch);

        [MonoPInvokeCallback(typeof(Native.EthoFaultCallback))]
        private static void OnFault(void* user, ulong agent, byte* message)
        {
            try
            {
                if (current.Game is null) Game.WarnIfFirst(Native.String(message));
                else current.Game.Fault(new Agent(agent), Native.String(message));
            }
            catch (Exception exception) { Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(Native.EthoRemap))]
        private static ulong OnRemap(void* user, ulong entity)
        {
            try { return current.Remap?.Invoke(new Entity(entity)).Id ?? entity; }
            catch (Exception exception) { Keep(exception); }
            return entity;
        }
    }
}
