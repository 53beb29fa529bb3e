from forewarn.watchlist.drift import Spread
from forewarn.watchlist.foreign import foreign_columns


def test_a_few_students_show_another_scale_or_other_words(course):
    past = course[["mobile_share", "homework", "tutoring", "midterm"]]
    spreads = {name: Spread(cells) for name, cells in past.items()}
    assert not any(foreign_columns(past[top : top + 3], spreads) for top in range(0, 300, 3))
    few = past.dropna().head(5)
    resaved = few.assign(
        mobile_share=few["mobile_share"] * 100, homework=few["homework"] / 100, tutoring="TRUE"
    )
    assert foreign_columns(resaved, spreads) == ["mobile_share", "homework", "tutoring"]
