use pointsto::facts::{Column, RELATIONS};

use crate::support::repository;

#[test]
fn the_table_of_relations_follows_the_schema() {
    let mut table = "<!-- relations -->\n| Relation | Columns | Stands for |\n|---|---|---|\n".to_owned();
    for relation in RELATIONS {
        let spell = |column: &Column| if column.optional { format!("[{}]", column.name) } else { column.name.into() };
        let columns: Vec<_> = relation.columns.iter().map(spell).collect();
        table += &format!("| {} | {} | {} |\n", relation.name, columns.join(", "), relation.meaning);
    }
    let path = repository("docs/facts.md");
    let mut page = std::fs::read_to_string(&path).unwrap();
    let range = page.find("<!-- relations -->").unwrap()..page.find("<!-- /relations -->").unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        page.replace_range(range, &table);
        std::fs::write(path, page).unwrap();
    } else {
        assert_eq!(page[range], table, "run `UPDATE_DOCS=1 cargo test --test facts docs`");
    }
}
