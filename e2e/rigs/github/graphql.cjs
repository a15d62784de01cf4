// Reads [{request, answer}] on stdin. Prints, for each, a list of the ways in
// which it departs from GitHub's GraphQL schema.
const fs = require("node:fs");
const path = require("node:path");
const { isDeepStrictEqual } = require("node:util");
const { buildClientSchema, graphqlSync } = require("graphql");

const file = path.join(process.env.NODE_PATH, "@octokit/graphql-schema/schema.json");
const schema = buildClientSchema(JSON.parse(fs.readFileSync(file, "utf8")));

// Running the query over its own answer checks the query, the variables, and
// each value's type, and must give that answer back.
function problems({ request, answer }) {
  const result = graphqlSync({
    schema,
    source: request.query,
    variableValues: request.variables,
    rootValue: answer.data,
  });
  if (result.errors) {
    return result.errors.map((error) => error.message);
  }
  const expected = JSON.parse(JSON.stringify(result.data));
  return isDeepStrictEqual(expected, answer.data) ? [] : ["the answer is not what the query selects"];
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(problems)));
