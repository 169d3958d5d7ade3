#include "dumps/msprobe/sheet.h"

#include <xlsxwriter.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "dumps/read/dump.h"
#include "report/csv.h"
#include "report/formats.h"

namespace opvet::dumps {
namespace {

class CsvSheet : public Sheet {
 public:
  CsvSheet(const std::filesystem::path& file, const std::vector<std::string>& header) : file_(file) {
    file_.stream << csv_line(header);
  }
  void add(const std::vector<std::string>& cells, Colour /*colour*/) override {
    file_.stream << csv_line(cells);
  }
  void close() override { file_.close(); }

 private:
  ReportFile file_;
};

class Workbook : public Sheet {
 public:
  Workbook(const std::filesystem::path& file, std::vector<std::string> header)
      : file_(file), header_(std::move(header)) {
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .use_zip64 = LXW_TRUE};
    book_.reset(workbook_new_opt(file.c_str(), &options));
    if (!book_) throw Error("cannot write {}", file.string());
    for (const auto& [colour, code] :
         {std::pair(Colour::yellow, 0xFFEB9C), std::pair(Colour::red, 0xFFC7CE)}) {
      format_set_bg_color(formats_[static_cast<int>(colour)] = workbook_add_format(book_.get()), code);
    }
    start_sheet();
  }

  void add(const std::vector<std::string>& cells, Colour colour) override {
    if (row_ == LXW_ROW_MAX) start_sheet();
    write(cells, formats_[static_cast<int>(colour)]);
  }

  void close() override { check(workbook_close(book_.release())); }

 private:
  static constexpr std::size_t kLongestCell = 32000;

  void check(lxw_error problem) const {
    if (problem != LXW_NO_ERROR) throw Error("cannot write {}: {}", file_.string(), lxw_strerror(problem));
  }

  void start_sheet() {
    sheet_ = workbook_add_worksheet(book_.get(), nullptr);
    if (sheet_ == nullptr) check(LXW_ERROR_CREATING_TMPFILE);
    worksheet_freeze_panes(sheet_, 1, 1);
    worksheet_set_column(sheet_, 0, 1, 48, nullptr);
    row_ = 0;
    write(header_, nullptr);
  }

  void write(const std::vector<std::string>& cells, lxw_format* format) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string& cell = cells[column];
      const double number = parse_number<double>(cell).value_or(NAN);
      const bool numeric = !header_[column].ends_with("MD5") && std::isfinite(number);
      check(numeric ? worksheet_write_number(sheet_, row_, column, number, format)
                    : worksheet_write_string(sheet_, row_, column,
                                             valid_utf8(cell.substr(0, kLongestCell)).c_str(), format));
    }
    ++row_;
  }

  std::filesystem::path file_;
  std::vector<std::string> header_;
  std::unique_ptr<lxw_workbook, decltype(&lxw_workbook_free)> book_{nullptr, lxw_workbook_free};
  lxw_worksheet* sheet_ = nullptr;
  std::array<lxw_format*, 3> formats_{};
  lxw_row_t row_ = 0;
};

}  // namespace

std::unique_ptr<Sheet> open_sheet(const std::filesystem::path& file, const std::vector<std::string>& header) {
  if (file.extension() == ".xlsx") return std::make_unique<Workbook>(file, header);
  return std::make_unique<CsvSheet>(file, header);
}

}  // namespace opvet::dumps
