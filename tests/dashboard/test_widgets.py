from dashboard.components.widgets import changing_menu


def test_a_late_report_of_an_option_that_has_gone_is_ignored():
    menu = changing_menu(options={"first": 1, "second": 2})
    menu._process_events({"value": "gone"})
    assert menu.value == 1
    menu._process_events({"value": "second"})
    assert menu.value == 2
