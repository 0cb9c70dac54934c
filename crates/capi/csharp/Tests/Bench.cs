// The combat workload of docs/performance.md, through the batch interface and hand-written.

using System;
using System.Diagnostics;
using System.Linq;
using Etho;

internal sealed class Bench : Game
{
    private const int Agents = 10_000, Ticks = 320;

    private readonly byte[] chosen = new byte[Agents];
    private readonly Call[] actions;

    private Bench(Call[] actions) => this.actions = actions;

    private sealed record Frame(float[] Health, float[] Distance, bool[] HasTarget, bool[] CanAttack);

    public override void Start(Batch batch)
    {
        byte action = 0;
        byte[] output = chosen;
        while (actions[action] != batch.Call) action++;
        foreach (int index in batch.Indices) output[index] = action;
        if (action == 1) batch.AnswerAll(Status.Success);
    }

    public override void Update(Batch batch) => Start(batch);

    private static void ByHand(Frame frame, byte[] chosen)
    {
        var (health, distance, hasTarget, canAttack) = frame;
        for (int i = 0; i < chosen.Length; i++)
        {
            if (health[i] < 20) chosen[i] = 0;
            else if (hasTarget[i] && distance[i] < 5 && canAttack[i]) chosen[i] = 1;
            else if (hasTarget[i]) chosen[i] = 2;
            else chosen[i] = 3;
        }
    }

    private static Frame[] DrawFrames()
    {
        var random = new Random(1);
        var (health, distance, hasTarget, canAttack) = new Frame(new float[Agents], new float[Agents], new bool[Agents], new bool[Agents]);
        Frame Next(int number)
        {
            for (int i = 0; i < Agents; i++)
            {
                if (number > 0 && random.NextDouble() >= 0.1) continue;
                (health[i], distance[i]) = (100 * random.NextSingle(), 15 * random.NextSingle());
                (hasTarget[i], canAttack[i]) = (random.NextDouble() < 0.6, random.NextDouble() < 0.5);
            }
            return new Frame(health.ToArray(), distance.ToArray(), hasTarget.ToArray(), canAttack.ToArray());
        }
        return Enumerable.Range(0, 16).Select(Next).ToArray();
    }

    public static void Run(Pack pack)
    {
        using var crowd = new Crowd(pack);
        var game = new Bench("flee attack chase patrol".Split(' ').Select(name => crowd.Action(name)).ToArray());
        crowd.Game = game;
        Behavior combat = crowd.Behavior("combat");
        var (health, distance) = (crowd.Key<float>("health"), crowd.Key<float>("distance"));
        var (hasTarget, canAttack) = (crowd.Key<bool>("has_target"), crowd.Key<bool>("can_attack"));
        for (int i = 0; i < Agents; i++) crowd.Spawn(combat, Entity.None);

        ulong now = 0;
        var (frames, byHand) = (DrawFrames(), new byte[Agents]);
        void WithEtho(Frame frame)
        {
            crowd.SetColumn<float>(combat, health, frame.Health);
            crowd.SetColumn<float>(combat, distance, frame.Distance);
            crowd.SetColumn<bool>(combat, hasTarget, frame.HasTarget);
            crowd.SetColumn<bool>(combat, canAttack, frame.CanAttack);
            crowd.Tick(now += 16_667);
        }
        Action<Frame>[] sides = { WithEtho, frame => ByHand(frame, byHand) };
        foreach (Frame frame in frames)
        {
            Array.ForEach(sides, side => side(frame));
            if (!game.chosen.SequenceEqual(byHand)) throw new InvalidOperationException("the sides decide differently");
        }
        double Time(Action<Frame> side)
        {
            var watch = Stopwatch.StartNew();
            for (int tick = 0; tick < Ticks; tick++) side(frames[tick % frames.Length]);
            return watch.Elapsed.TotalNanoseconds / Ticks / Agents;
        }
        // The first rounds let the just-in-time compiler reach its last tier.
        double[][] rounds = Enumerable.Range(0, 41).Select(_ => sides.Select(Time).ToArray()).ToArray()[20..];
        double Median(int side) => rounds.Select(round => round[side]).Order().ElementAt(10);
        Console.WriteLine($"C#: etho {Median(0):F2}, hand {Median(1):F2} ns per agent and tick");
    }
}
