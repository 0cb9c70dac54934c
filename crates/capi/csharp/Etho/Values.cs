// The values and handles that pass between a game and its agents. Each has the memory layout of its twin in etho.h.

using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Etho
{
    /// <summary>The type of a key, argument or result.</summary>
    public enum Kind : uint { Bool = 1, Int, Float, Vec3, Entity, Text, Moment, Enum }

    /// <summary>How an action or a node stands.</summary>
    public enum Status : byte { Running, Success, Failure }

    /// <summary>The game's own handle for something. Zero is a handle like any other.</summary>
    public readonly struct Entity
    {
        public static readonly Entity None = new Entity(ulong.MaxValue);
        public readonly ulong Id;
        public Entity(ulong id) => Id = id;
        public bool IsNone => Id == ulong.MaxValue;
        public override string ToString() => IsNone ? "none" : $"#{Id}";
    }

    /// <summary>A time on the game's clock.</summary>
    public readonly struct Moment
    {
        public static readonly Moment Never = new Moment(ulong.MaxValue);
        public readonly ulong Microseconds;
        public Moment(ulong microseconds) => Microseconds = microseconds;
        public bool IsNever => Microseconds == ulong.MaxValue;
    }

    /// <summary>A string that one crowd has interned; see <see cref="Crowd.Text"/>.</summary>
    public readonly struct Text
    {
        public readonly uint Id;
        internal Text(uint id) => Id = id;
    }

    /// <summary>An enum's variant, known by its name.</summary>
    public readonly struct Variant
    {
        public readonly Text Name;
        public Variant(Text name) => Name = name;
    }

    /// <summary>A value of any type, for payloads, lists and params. Each of the language's types converts to it.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 24)]
    public readonly unsafe struct Value
    {
        [FieldOffset(0)] public readonly Kind Kind;
        [FieldOffset(8)] private readonly ulong data;

        public static Value Of<T>(T content) where T : unmanaged
        {
            Value value = default;
            *(Kind*)&value = KindOf<T>.Checked;
            *(T*)&value.data = content;
            return value;
        }

        /// <exception cref="InvalidCastException">It has another type.</exception>
        public T As<T>() where T : unmanaged
        {
            if (Kind != KindOf<T>.Checked) throw new InvalidCastException($"the value is {Kind}, not {KindOf<T>.Checked}");
            Value copy = this;
            return *(T*)&copy.data;
        }

        public static implicit operator Value(bool value) => Of(value);
        public static implicit operator Value(int value) => Of(value);
        public static implicit operator Value(float value) => Of(value);
        public static implicit operator Value(Vector3 value) => Of(value);
        public static implicit operator Value(Entity value) => Of(value);
        public static implicit operator Value(Text value) => Of(value);
        public static implicit operator Value(Moment value) => Of(value);
        public static implicit operator Value(Variant value) => Of(value);
    }

    internal static class KindOf<T>
    {
        private static readonly Kind Found = (Kind)(1 + Array.IndexOf(
            new[]
            {
                typeof(bool), typeof(int), typeof(float), typeof(Vector3), typeof(Entity), typeof(Text), typeof(Moment),
                typeof(Variant),
            },
            typeof(T)));

        public static Kind Checked => Found != 0 ? Found : throw new ArgumentException($"etho has no type for {typeof(T)}");
    }
}
