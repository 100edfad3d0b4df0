#include "cli/render/people/page.h"

#include <algorithm>
#include <array>

#include "cli/render/page_frame.h"
#include "cli/render/table.h"
#include "metrics/plot/markup.h"
#include "store/people/subjects.h"

namespace face::cli {
namespace {

using metrics::escape_markup;

constexpr std::string_view people_style =
#include "people.inc"
    ;

// Up to this many people, everyone's faces are laid out at once.
constexpr size_t most_unfolded = 12;

std::string face_html(const store::AlbumFace& face, const Pictures& pictures) {
  const std::string likeness = face.score ? fmt::format("\nlikeness {:.2f}", *face.score) : "";
  return fmt::format(R"(<figure{} title="{}{}">{}<figcaption>{}{}</figcaption></figure>)",
                     face.doubt.empty() ? "" : R"( class="doubtful")", escape_markup(face.name),
                     likeness, picture_html(pictures.at(face.id)), face.id,
                     face.doubt.empty() ? "" : fmt::format("<b>{}</b>", face.doubt));
}

// Someone with one face has nothing to unfold.
std::string person_html(const store::AlbumPerson& person, bool is_open, const Pictures& pictures) {
  const store::AlbumFace& first = person.shown.front();
  const std::string name = escape_markup(person.subject.empty() ? "No subject" : person.subject);
  const std::string cover = fmt::format(R"({0}<bdi class="name" title="{1}">{1}</bdi>)",
                                        picture_html(pictures.at(first.id)), name);
  if (person.faces == 1 && !is_open) {
    return fmt::format(R"(<div class="card" title="{}">{}<small>image {}</small>{}</div>)",
                       escape_markup(first.name), cover, first.id,
                       first.doubt.empty() ? "" : fmt::format("<mark>{}</mark>", first.doubt));
  }
  std::string faces;
  for (const store::AlbumFace& face : person.shown) faces += face_html(face, pictures);
  if (person.faces > person.shown.size()) {
    faces +=
        fmt::format(R"(<span class="absent">{} more</span>)", person.faces - person.shown.size());
  }
  return fmt::format(
      R"(<details{}><summary class="card">{}<small>{}</small>{}</summary><div class="faces">{}</div></details>)",
      is_open ? " open" : "", cover, counted(person.faces, "face", "faces"),
      person.doubtful == 0 ? "" : fmt::format("<mark>{} doubtful</mark>", person.doubtful), faces);
}

struct Shelf {
  std::string_view id;
  std::string_view title;
  std::string_view hint;
  size_t count = 0;
  std::string html;
};

size_t shelf_of(const store::AlbumPerson& person) {
  if (person.subject.empty()) return 3;
  if (!store::is_provisional(person.subject)) return 0;
  return person.faces > 1 ? 1 : 2;
}

std::string hit_html(const ShownHit& hit, const Pictures& pictures) {
  return fmt::format(
      R"(<div class="card{0}">{1}<bdi class="name" title="{2}">{2}</bdi><small>score {3:.2f}</small><small>image {4}</small>{5}</div>)",
      hit.is_match ? " match" : "", picture_html(pictures.at(hit.image_id)),
      escape_markup(hit.subject.empty() ? "No subject" : hit.subject), hit.score, hit.image_id,
      hit.is_match ? "<mark>match</mark>" : "");
}

}  // namespace

std::string people_page(const store::Album& album, const std::optional<std::string>& gallery,
                        const Pictures& pictures) {
  auto shelves = std::to_array<Shelf>(
      {{"named", "Named", "Correct a face with <code>sqlite-face move DB ID --to NAME</code>."},
       {"unnamed", "Not yet named",
        "Name one with <code>sqlite-face rename DB SUBJECT NAME</code>, or <code>merge</code> them "
        "into someone known."},
       {"once", "Seen once", "These faces are like nobody else's."},
       {"unsorted", "Not yet sorted", "Run <code>sqlite-face cluster DB</code>."}});
  const auto unfoldable = static_cast<size_t>(std::ranges::count_if(
      album.people, [](const store::AlbumPerson& person) { return person.faces > 1; }));
  size_t people = 0;
  size_t faces = 0;
  size_t doubtful = 0;
  for (const store::AlbumPerson& person : album.people) {
    const bool is_open =
        person.subject.empty() || (person.faces > 1 && unfoldable <= most_unfolded);
    Shelf& shelf = shelves.at(shelf_of(person));
    shelf.count += person.subject.empty() ? person.faces : 1;
    shelf.html += person_html(person, is_open, pictures) + '\n';
    people += person.subject.empty() ? 0 : 1;
    faces += person.faces;
    doubtful += person.doubtful;
  }
  std::string links;
  std::string body;
  for (const Shelf& shelf : shelves) {
    if (shelf.count == 0) continue;
    const std::string title = fmt::format("{} <small>{}</small>", shelf.title, shelf.count);
    links += fmt::format(R"(<a href="#{}">{}</a>)", shelf.id, title);
    body += fmt::format(
        "<section id=\"{}\"><h2>{}</h2><p>{}</p>\n<div class=\"people\">\n{}</div></section>\n",
        shelf.id, title, shelf.hint, shelf.html);
  }
  if (doubtful != 0)
    links +=
        R"(<label><input type="checkbox" id="doubts"> Only people with doubtful faces</label>)";
  const std::string lead =
      fmt::format("<p>{}, {}. {}{}</p><nav>{}</nav>", counted(people, "person", "people"),
                  counted(faces, "face", "faces"),
                  !album.is_checked ? "There is no embedding model to check them with."
                  : doubtful == 0   ? "None is doubtful."
                                    : counted(doubtful, "is doubtful.", "are doubtful."),
                  unfoldable > most_unfolded ? " Click a person to see their faces." : "", links);
  return whole_page(gallery ? "People in " + *gallery : "People", people_style, lead + '\n' + body);
}

std::string search_page(const std::string& gallery, const std::vector<ShownSearch>& searches,
                        const Pictures& pictures) {
  std::string body;
  for (const ShownSearch& search : searches) {
    std::string hits;
    for (const ShownHit& hit : search.hits) hits += hit_html(hit, pictures);
    body += fmt::format(
        R"(<section><h2><bdi>{}</bdi></h2><p>{}</p><div class="search"><div class="card">{}<span class="name">Probe</span></div><div class="people">{}</div></div></section>)"
        "\n",
        escape_markup(search.probe), escape_markup(search.verdict), picture_html(search.picture),
        hits);
  }
  return whole_page("Search of " + gallery, people_style,
                    "<p>Each face, and beside it the people who are most like it.</p>\n" + body);
}

}  // namespace face::cli
