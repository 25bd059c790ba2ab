"""The three ways to start a CrewAI agent."""

import asyncio

from crewai import Crew, Task


def kick_off(agent, way):
    if way == "agent":
        return agent.kickoff("?").raw
    task = Task(description="?", expected_output="A time", agent=agent)
    crew = Crew(agents=[agent], tasks=[task])
    return (asyncio.run(crew.akickoff()) if way == "async crew" else crew.kickoff()).raw
