// Three soldiers, from a pack that `etho build behaviors/soldier.ron -o soldier.etho` wrote.

using System;
using System.IO;
using Etho;

using var pack = new Pack(File.ReadAllBytes(args[0]));
using var crowd = new Crowd(pack);
Behavior soldier = crowd.Behavior("soldier");
Key<Entity> target = crowd.Key<Entity>("target");
Key<float> distance = crowd.Key<float>("target_distance");
crowd.Game = new Battle(crowd.Action("attack", Kind.Entity));

for (ulong number = 1; number <= 3; number++)
{
    crowd.Set(crowd.Spawn(soldier, new Entity(number)), target, new Entity(99));
}
for (uint frame = 0; frame < 3; frame++)
{
    crowd.SetColumn<float>(soldier, distance, new[] { 6f - 3 * frame, 9f - 3 * frame, 12f - 3 * frame });
    crowd.Tick(frame * 100_000);
}

internal sealed class Battle : Game
{
    private readonly Call attack;
    private readonly Entity[] room = new Entity[Batch.MaxCount];

    public Battle(Call attack) => this.attack = attack;

    public override void Start(Batch batch)
    {
        if (batch.Call != attack) return; // The other actions keep running.
        Span<Entity> targets = batch.Arguments<Entity>(0, room);
        for (int row = 0; row < batch.Count; row++) Console.WriteLine($"soldier {batch.Indices[row]} hits {targets[row]}");
        batch.AnswerAll(Status.Success);
    }
}
