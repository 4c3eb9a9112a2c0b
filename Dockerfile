# The app, for docker-compose.yml. Its database is the service beside it.
FROM python:3.11-slim
RUN apt-get update && apt-get install --yes --no-install-recommends libexpat1 libgomp1 && rm -r /var/lib/apt/lists
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source \
    && useradd --create-home firesift && install --directory --owner=firesift /data
USER firesift
ENV FIRESIFT_HOME=/data
ENTRYPOINT ["firesift"]
