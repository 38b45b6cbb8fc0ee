//! The `postgres` source: rows become nodes and links.

mod connection;
mod options;
mod passwords;
mod tls;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tokio_postgres::{IsolationLevel, Transaction};

use self::connection::Target;
use super::{
    parts::{GraphParts, Object, object},
    plan::{Database, LinkTable, NodeTable},
    walls,
};

use crate::support::text::counted;

const DEFAULT_WEIGHT: f64 = 0.3;

pub fn read(database: &Database, warnings: &mut Vec<String>) -> Result<GraphParts> {
    let target = Target::parse(&database.url, &crate::config::variable)?;
    let outcome = crate::support::net::block_on(async {
        let mut client = target.connect().await?;
        // One view of the database for all tables, so that links and nodes agree.
        let transaction =
            client.build_transaction().read_only(true).isolation_level(IsolationLevel::RepeatableRead).start().await?;
        transaction.batch_execute("SET LOCAL TIME ZONE 'UTC'").await?;
        let mut parts = GraphParts::default();
        for table in &database.nodes {
            parts.nodes.extend(nodes(&transaction, table, warnings).await?);
        }
        for table in &database.links {
            parts.links.extend(links(&transaction, table).await?);
        }
        Ok(parts)
    });
    outcome.map_err(|error: anyhow::Error| anyhow!(target.without_password(&format!("{error:#}"))))
}

/// A row's cells as JSON text, by column. The server does the conversion, so every type works.
struct Row<'a>(Vec<(&'a str, Option<String>)>);

impl Row<'_> {
    fn json(&self, column: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == column)?.1.as_deref().filter(|json| *json != "null")
    }

    fn text(&self, column: Option<&String>) -> Option<String> {
        let json = self.json(column?)?;
        Some(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
    }

    /// Returns a cell's value. A number that a float would round becomes a string, and so stays exact.
    fn value(&self, column: &str) -> Value {
        let Some(json) = self.json(column) else { return Value::Null };
        let is_rounded = |value: &Value| {
            value.as_f64().is_some_and(|float| {
                value.is_f64() && float.to_string() != json.trim_end_matches('0').trim_end_matches('.')
            })
        };
        serde_json::from_str(json).ok().filter(|value| !is_rounded(value)).unwrap_or_else(|| json.into())
    }
}

async fn select<'a>(
    transaction: &Transaction<'_>,
    table: &str,
    condition: Option<&String>,
    columns: &[&'a str],
) -> Result<Vec<Row<'a>>> {
    let cells: Vec<_> =
        columns.iter().map(|column| format!("to_jsonb(\"{}\")::text", column.replace('"', "\"\""))).collect();
    let sql = format!("SELECT {} FROM {table}\nWHERE {}", cells.join(", "), condition.map_or("true", String::as_str));
    let rows = transaction.query_typed(&sql, &[]).await.with_context(|| format!("table {table}"))?;
    rows.iter()
        .map(|row| (0..columns.len()).map(|at| Ok((columns[at], row.try_get(at)?))).collect::<Result<_>>().map(Row))
        .collect()
}

async fn nodes(transaction: &Transaction<'_>, table: &NodeTable, warnings: &mut Vec<String>) -> Result<Vec<Object>> {
    let optional = [&table.label, &table.cluster, &table.icon, &table.color, &table.weight_from, &table.wall_field];
    let mapped: Vec<_> = std::iter::once(&table.id).chain(optional.into_iter().flatten()).map(String::as_str).collect();
    let in_data =
        table.data.as_ref().map_or_else(|| mapped.clone(), |columns| columns.iter().map(String::as_str).collect());
    let mut columns = [&mapped[..], &in_data].concat();
    columns.sort_unstable();
    columns.dedup();
    let rows = select(transaction, &table.table, table.condition.as_ref(), &columns).await?;

    let raw_weight = |row: &Row| {
        row.text(table.weight_from.as_ref())
            .and_then(|text| text.parse().ok())
            .filter(|weight: &f64| weight.is_finite())
    };
    let heaviest = rows.iter().filter_map(raw_weight).fold(0.0, f64::max);
    let node = |row: &Row| {
        let id = row.text(Some(&table.id)).filter(|id| !id.is_empty())?;
        let mut data: Object = in_data.iter().map(|&column| (column.to_owned(), row.value(column))).collect();
        // Read the columns as JSON values, not text, so that a wall also matches a member of an array.
        let marks = [&table.cluster, &table.wall_field].into_iter().flatten().map(|column| row.value(column));
        let marks = marks
            .chain(data.get(walls::MARK).cloned())
            .flat_map(|mark| if let Value::Array(members) = mark { members } else { vec![mark] });
        data.insert(walls::MARK.into(), marks.collect());
        let weight = if heaviest > 0.0 {
            raw_weight(row).unwrap_or(0.0).max(0.0) / heaviest
        } else {
            table.weight.unwrap_or(DEFAULT_WEIGHT)
        };
        let mut node = object(json!({
            "id": format!("{}{id}", table.prefix.as_deref().unwrap_or_default()),
            "type": table.node_type.as_ref().unwrap_or(&table.layer), "layer": table.layer,
            "label": row.text(table.label.as_ref()).unwrap_or(id), "weight": weight, "tier": table.tier,
            "cluster": row.text(table.cluster.as_ref()), "icon": row.text(table.icon.as_ref()), "color": row.text(table.color.as_ref()),
            "parent": table.parent, "data": data,
        }));
        node.retain(|key, value| !value.is_null() || key == "parent" || key == "cluster" && table.cluster.is_some());
        Some(node)
    };
    let nodes: Vec<_> = rows.iter().filter_map(node).collect();
    if nodes.len() < rows.len() {
        let rows = counted(rows.len() - nodes.len(), "row");
        warnings.push(format!("table {}: left out {rows} whose {} is empty", table.table, table.id));
    }
    Ok(nodes)
}

async fn links(transaction: &Transaction<'_>, table: &LinkTable) -> Result<Vec<Object>> {
    let columns: Vec<_> =
        [&table.source, &table.target].into_iter().chain(&table.link_type).map(String::as_str).collect();
    let link = |row: &Row| {
        let link_type = row.text(table.link_type.as_ref()).unwrap_or_else(|| "link".into());
        object(
            json!({"source": row.text(Some(&table.source)), "target": row.text(Some(&table.target)), "type": link_type}),
        )
    };
    Ok(select(transaction, &table.table, table.condition.as_ref(), &columns).await?.iter().map(link).collect())
}
