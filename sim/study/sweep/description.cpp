#include "sim/study/sweep/description.h"

#include <algorithm>

#include "sim/support/error.h"
#include "sim/support/json.h"

namespace mxtc::sweep {

void Description::add_note(const std::string& note) {
  if (!std::ranges::contains(notes, note)) notes.push_back(note);
}

Json encode_description(const Description& description) {
  const auto& [title, grid, schema, notes] = description;
  const Objective& objective = schema.objective;
  Json object{
      {"title", title},
      {"notes", notes},
      {"points", grid.size()},
      {"columns", schema.columns},
      {"layer_columns", schema.layer_columns},
      {"objective",
       {{"column", objective.column}, {"name", objective.name}, {"unit", objective.unit}}},
      {"axes", Json::array()},
  };
  for (const Axis& axis : grid.axes()) {
    object["axes"].push_back({{"keys", axis.keys}, {"steps", axis.steps}});
  }
  if (grid.listed_steps()) object["listed_steps"] = *grid.listed_steps();
  return object;
}

Description decode_description(std::string_view json) try {
  const Json object = Json::parse(json);
  std::vector<Axis> axes;
  for (const Json& axis : object.at("axes")) axes.push_back({axis.at("keys"), axis.at("steps")});
  std::optional<ListedSteps> listed_steps;
  if (object.contains("listed_steps")) listed_steps = object["listed_steps"].get<ListedSteps>();
  const Json& objective = object.at("objective");
  return {.title = object.at("title"),
          .grid = Grid(std::move(axes), std::move(listed_steps)),
          .schema = {object.at("columns"),
                     object.at("layer_columns"),
                     {objective.at("column"), objective.at("name"), objective.at("unit")}},
          .notes = object.at("notes")};
} catch (const Json::exception& error) {
  throw InputError("the description of the sweep is malformed: {}", error.what());
}

}  // namespace mxtc::sweep
