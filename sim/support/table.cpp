#include <algorithm>

#include "sim/support/text.h"

namespace mxtc {
namespace {

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string format_table(const TextRows& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), count_characters(row[column]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - count_characters(row[column]), ' ');
      line += (alignment[column] == '>' ? padding + row[column] : row[column] + padding) + "  ";
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return table;
}

std::string format_notes(std::span<const std::string> notes) {
  std::string lines;
  for (const std::string& note : notes) lines += "note: " + note + '\n';
  return lines;
}

}  // namespace mxtc
