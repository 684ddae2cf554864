"""The lessons, one at a time."""

from importlib import import_module

import streamlit as st

from motifnest.pages.lessons import LESSONS, Check
from motifnest.pages.widgets.frame import start_page
from motifnest.pages.widgets.visitor.browser import bring_into_view


@st.fragment
def ask(check: Check, key: str) -> None:
    with st.container(border=True):
        answer = st.radio(f"**Check yourself.** {check.question}", check.replies, index=None, key=key)
        if answer == check.right:
            st.success(f"Right. {check.replies[answer]}")
        elif answer:
            st.warning(f"Not quite. {check.replies[answer]}")


start_page("Learn")
names = list(LESSONS)
titles = [f"{number}. {title}" for number, title in enumerate(LESSONS.values(), 1)]
with st.container(gap=None):
    place = titles.index(st.selectbox("Lesson", titles, key="lesson", bind="query-params", width=520))
    bring_into_view(names[place])

with st.spinner("Loading the engine"):
    lesson = import_module(f"motifnest.pages.lessons.{names[place]}")
st.markdown(lesson.QUESTION)
st.fragment(lesson.explore)()
ask(lesson.CHECK, f"check_{names[place]}")
if place + 1 < len(titles):
    st.button(
        f"Next: {LESSONS[names[place + 1]]}", on_click=st.session_state.update, args=[{"lesson": titles[place + 1]}]
    )
