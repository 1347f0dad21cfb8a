"""From a published JAR file to its penalties."""

from playwright.sync_api import expect


def test_the_orange_juices_lead_to_their_penalties(visitor, reference):
    visitor.import_files(reference / "data" / "field" / "orange_jar.csv")
    visitor.go("Consumer test")
    visitor.tab("JAR and penalties")
    visitor.sees("37% find too much Su in 1JPA, and like it 1.7 points less")
    visitor.sees("Complaints and penalties of all products")
    visitor.choose("Product", "4JWR")
    visitor.sees("Penalty plot of 4JWR")
    visitor.sees("78% find too little Pu in 4JWR, and like it 1.5 points less")
    expect(visitor.charts).to_have_count(5)
