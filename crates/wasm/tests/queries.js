// What the planner's worker imports in planner.test.js.

export default {
  open: { params: ["int"], result: "bool", ask: (batch) => batch.replyEach((row) => batch.arguments(row)[0] !== 1) },
  likes: {
    params: ["text", "enum"],
    result: "bool",
    ask: (batch) => batch.replyEach((row) => batch.arguments(row).join() === `key ${batch.entity(row)},east`),
  },
};
